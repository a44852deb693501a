"""Prints the benchmark's tables, a row as soon as it is known."""

import math
from collections.abc import Iterable

MISSING = "none"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, first: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(first, *columns)
    row("---", *["---:"] * len(columns))


def notes(lines: Iterable[str]) -> None:
    if unique := dict.fromkeys(lines):
        print("", *(f"- {line}" for line in unique), sep="\n", flush=True)


def figure(value: float) -> str:
    """Three significant digits, or more before the point."""
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(decimals, 0)}f}"


def verdict(holds: bool) -> str:
    return "yes" if holds else "**no**"
