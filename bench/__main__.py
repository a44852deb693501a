"""Checks each engine against TensorFlow's answer, then times them in turn at batch 1."""

import argparse
import contextlib
import os
import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path

from bench.cache import cached_case
from bench.case import Case
from bench.engines import ENGINES, PEERS
from bench.models import RECIPES
from harness.compare import assert_match


def measure(case: Case, threads: int, rounds: int, runs: int, scratch: Path) -> dict[str, float]:
    """Engines take turns, so that a machine whose speed drifts favours none of them."""
    with contextlib.ExitStack() as stack:
        engines = {}
        for name, open_engine in ENGINES.items():
            engines[name] = open_engine(case, threads, scratch)
            stack.callback(engines[name].close)
            try:
                assert_match(engines[name].outputs(), case.outputs())
            except AssertionError as failure:
                raise SystemExit(f"error: {name} on {case.folder.name}: {failure}") from None
        times = [{name: e.median_ms(runs) for name, e in engines.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in times) for name in engines}


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--models", default=",".join(RECIPES), help="default: %(default)s")
    parser.add_argument("--threads", default=[1, 2], type=int, nargs="+", help="default: 1 2")
    parser.add_argument("--rounds", default=3, type=int, help="turns for each engine")
    parser.add_argument("--runs", default=15, type=int, help="timed runs in a turn")
    arguments = parser.parse_args()
    arguments.models = arguments.models.split(",")
    for name in arguments.models:
        if name not in RECIPES:
            parser.error(f"unknown model '{name}'; choose from {', '.join(RECIPES)}")
    if min(arguments.rounds, arguments.runs, *arguments.threads) < 1:
        parser.error("--threads, --rounds and --runs must be at least 1")
    if max(arguments.threads) > len(os.sched_getaffinity(0)):
        parser.error("--threads asks for more cores than this process may use")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    cases = [cached_case(name) for name in arguments.models]
    columns = [f"{name}, ms" for name in ENGINES] + ["Speed-up over the best peer"]
    print_row(["Model", "Threads", *columns])
    print_row(["---"] + ["---:"] * (1 + len(columns)))
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            for threads in arguments.threads:
                ms = measure(case, threads, arguments.rounds, arguments.runs, Path(scratch))
                speed_up = min(ms[peer] for peer in PEERS) / ms["tfaot"]
                cells = [f"{ms[name]:.1f}" for name in ENGINES]
                print_row([case.folder.name, threads, *cells, f"{speed_up:.2f}"])


if __name__ == "__main__":
    main()
