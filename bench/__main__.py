"""Checks tfaot and its peers against TensorFlow's answers, times them, and prints Markdown.

docs/performance.md describes the method.
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from bench import int8_models
from bench.cache import cached_case, cached_trained_case
from bench.case import Case
from bench.context import Context
from bench.markdown import notes
from bench.models import RECIPES, TRAINED
from bench.peers import tuning
from bench.peers.catalog import PEERS
from bench.race import Rules
from bench.sections import compiling, int8, interfaces, limits, ops, others, speed, start, tuned
from harness.commands import ROOT

SECTIONS: dict[str, Callable[[Context], None]] = {
    "latency": speed.latency,
    "batch": speed.batch,
    "open": speed.dynamic_sizes,
    "architectures": others.architectures,
    "corpus": others.corpus,
    "int8": int8.int8,
    "ops": ops.ops,
    "steps": ops.steps,
    "attention": ops.attention_memory,
    "matmul": limits.matmul,
    "sse2": limits.sse2,
    "tiny": limits.tiny,
    "interfaces": interfaces.interfaces,
    "start": start.start,
    "tuning": tuned.tuned,
    "compile": compiling.compiling,
}
MODELS = [*RECIPES, *TRAINED, *int8_models.NAMES]
CHART = ROOT / "docs/performance.svg"


def add_list(parser: argparse.ArgumentParser, flag: str, noun: str, known: Collection[str]) -> None:
    def split(words: str) -> list[str]:
        for word in words.split(","):
            if word not in known:
                parser.error(f"unknown {noun} '{word}'; choose from {', '.join(known)}")
        return list(dict.fromkeys(words.split(",")))

    text = f"default: {', '.join(known)}"
    parser.add_argument(
        flag, default=list(known), type=split, metavar=f"{noun.upper()},...", help=text
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add_list(parser, "--only", "section", SECTIONS)
    add_list(parser, "--models", "model", MODELS)
    add_list(parser, "--peers", "peer", PEERS)
    add = parser.add_argument
    add(
        "--match",
        default="",
        metavar="REGEX",
        help="chooses among architectures, corpus, ops and steps",
    )
    add("--threads", default=[1, 2], type=int, nargs="+", help="default: 1 2")
    add("--rounds", default=9, type=int, help="turns for each engine; default: %(default)s")
    add("--runs", type=int, help="timed runs in a turn; default: as many as fit in a short time")
    add("--targets", default="x86-64", help="to compile the models for; default: %(default)s")
    add("--corpus", default=ROOT.parent / "shared/corpus", type=Path, help="default: %(default)s")
    add("--chart", type=Path, help=f"default: {CHART}, if every model and peer is timed")
    add("--retune", action="store_true", help="look again for each peer's best setting")
    arguments = parser.parse_args()
    if (
        min(arguments.rounds, *arguments.threads, 1 if arguments.runs is None else arguments.runs)
        < 1
    ):
        parser.error("--threads, --rounds and --runs must be at least 1")
    if max(arguments.threads) > len(os.sched_getaffinity(0)):
        parser.error("--threads asks for more cores than this process may use")
    if arguments.chart and (arguments.chart.is_dir() or not arguments.chart.parent.is_dir()):
        parser.error(f"'{arguments.chart}' must name a file in a folder that exists")
    return arguments


def gather_cases(names: list[str], corpus: Path) -> list[Case]:
    suites = dict.fromkeys(TRAINED, "models") | dict.fromkeys(int8_models.PUBLISHED, "tflite")
    missing = [
        name for name in names if name in suites and not (corpus / suites[name] / name).exists()
    ]
    notes(f"{name} is left out, because it is not in {corpus}; see --corpus" for name in missing)

    def case_of(name: str) -> Case:
        if name in int8_models.NAMES:
            return int8_models.cached_int8_case(name, corpus)
        return cached_trained_case(name, corpus) if name in TRAINED else cached_case(name)

    return [case_of(name) for name in names if name not in missing]


def is_used(model: str, sections: list[str]) -> bool:
    users = (
        {"int8"} if model in int8_models.NAMES else {"latency", "batch", "open", "start", "tuning"}
    )
    return not users.isdisjoint(sections)


def main() -> None:
    arguments = parse_arguments()
    models = [name for name in arguments.models if is_used(name, arguments.only)]
    cases = gather_cases(models, arguments.corpus)
    is_whole = set(RECIPES) <= set(arguments.models) and set(arguments.peers) == set(PEERS)
    if arguments.retune:
        tuning.forget()
    with tempfile.TemporaryDirectory() as scratch:
        context = Context(
            cases=[case for case in cases if not case.is_lite],
            int8_cases=[case for case in cases if case.is_lite],
            peers=[PEERS[name] for name in arguments.peers],
            threads=arguments.threads,
            rules=Rules(arguments.rounds, arguments.runs),
            targets=arguments.targets,
            match=arguments.match,
            corpus=arguments.corpus,
            chart=arguments.chart or (CHART if is_whole else None),
            scratch=Path(scratch),
        )
        try:
            for name in arguments.only:
                SECTIONS[name](context)
        except AssertionError as failure:
            raise SystemExit(str(failure)) from None


if __name__ == "__main__":
    main()
