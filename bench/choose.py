"""Turns the words of a command line into cases."""

from collections.abc import Iterable
from pathlib import Path

from bench.cache import cached_case
from bench.case import Case
from bench.models import RECIPES

HELP = "models of the benchmark by name, and folders of the corpus, less those marked heavy"


def choose_cases(words: Iterable[str]) -> list[Case]:
    return [
        cached_case(word) if word in RECIPES else Case(Path(word).resolve())
        for word in words
        if word in RECIPES or not Case(Path(word)).is_heavy
    ]
