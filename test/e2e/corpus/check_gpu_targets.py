"""Compiles models for sm and gfx targets, and fails on a spill, scratch or an undefined symbol."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import choose
from bench.case import Case
from harness.binaries import check_binary, compile_binaries, gpu_targets

# The oldest and newest of each vendor, and one of each register file between them.
SAMPLE = ["gfx803", "gfx90a", "gfx1030", "gfx1201", "sm_30", "sm_86", "sm_121"]


def problem_with(binary: Path) -> str:
    try:
        check_binary(binary)
    except AssertionError as failure:
        return str(failure)
    return ""


def check(case: Case, targets: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        binaries = compile_binaries(case.model, targets, Path(scratch), *case.flags())
        problems = [problem for problem in pool.map(problem_with, binaries.values()) if problem]
    verdict = f"{case.folder.name}: {len(targets) - len(problems)} of {len(targets)} targets pass"
    print(verdict, *problems, sep="\n  ", flush=True)
    return not problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", help=choose.HELP)
    parser.add_argument("--full", action="store_true", help="every target, instead of a sample")
    arguments = parser.parse_args()
    targets = gpu_targets() if arguments.full else SAMPLE
    failures = sum(not check(case, targets) for case in choose.choose_cases(arguments.cases))
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
