"""Counts what GPU kernels do in the simulators, and prints Markdown. Nothing is timed.

With models, it prints a table of each one's kernels. Without, it prints the figures that the
schedules are tuned on beside their goals. test/simulators/README.md defines the counts.
"""

import argparse
import functools
import tempfile
from collections.abc import Collection
from pathlib import Path

from bench.case import Case
from bench.counting.chips import CHIPS
from bench.counting.goals import ROWS, Goals, print_goals
from bench.counting.kernels import LEGEND, print_kernels, print_listing
from bench.counting.radv import print_statistics
from bench.counting.runs import SMALLEST_SAMPLE, Model, Settings
from bench.markdown import notes
from harness.commands import ROOT

DEFAULT_SAMPLE = 12


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/count", description=__doc__)

    def split(known: Collection[str], words: str) -> list[str]:
        for word in words.split(","):
            if word not in known:
                parser.error(f"'{word}' is not one of {', '.join(known)}")
        return list(dict.fromkeys(words.split(",")))

    add = parser.add_argument
    add("models", nargs="*", help="the benchmark's by name, matmul2048, or folders of cases")
    add(
        "--targets",
        default="gfx803,sm_86",
        type=functools.partial(split, CHIPS),
        help=f"any of {', '.join(CHIPS)}; default: %(default)s",
    )
    add("--only", type=functools.partial(split, ROWS), help=f"goals, of {', '.join(ROWS)}")
    add("--vulkan", action="store_true", help="print RADV's statistics of the shaders instead")
    add("--listing", action="append", default=[], metavar="KERNEL", help="count each instruction")
    add(
        "--sample",
        default=DEFAULT_SAMPLE,
        type=int,
        help="groups to execute in a launch, or 0 for all; default: %(default)s",
    )
    add("--flag", action="append", default=[], help="for tfaot, as in --flag=--dump=ir")
    add("--corpus", default=ROOT.parent / "shared/corpus", type=Path, help="default: %(default)s")
    arguments = parser.parse_args()
    if arguments.sample and arguments.sample < SMALLEST_SAMPLE:
        parser.error(f"--sample must be 0 or at least {SMALLEST_SAMPLE}")
    if arguments.listing and len(arguments.models) != 1:
        parser.error("--listing needs one model")
    return arguments


def find_case(word: str, corpus: Path) -> Case:
    if (case := Case(Path(word).resolve())).index.exists():
        return case
    from bench.counting.cases import named_case  # A folder is counted without TensorFlow.

    return named_case(word, corpus)


def report_vulkan(arguments: argparse.Namespace, scratch: Path) -> None:
    from bench.counting.cases import MATMULS, model_names

    words = arguments.models or [*MATMULS, *model_names(arguments.corpus)]
    cases = [find_case(word, arguments.corpus) for word in words]
    print_statistics(cases, arguments.flag, scratch, by_kernel=bool(arguments.models))


def report(arguments: argparse.Namespace, settings: Settings) -> None:
    @functools.cache
    def model(word: str) -> Model:
        return Model(find_case(word, arguments.corpus), settings)

    for word in arguments.models:
        for chip in settings.chips:
            print_kernels(model(word), chip)
            for kernel in arguments.listing:
                print_listing(model(word), chip, kernel)
    remarks = list(LEGEND) if arguments.models else []

    if arguments.only or not arguments.models:
        from bench.counting.cases import MATMULS, model_names

        goals = Goals(settings.chips, model, list(MATMULS), model_names(arguments.corpus))
        print_goals(goals, arguments.only or list(ROWS))
        remarks.append("A bold figure misses its goal")
    if settings.sample:
        remarks.append(f"Scaled up from {settings.sample} groups of each launch")
    if any(chip.runs_ptx for chip in settings.chips):
        remarks.append("PTX is not what an NVIDIA card executes. Registers and spills are ptxas's")
    notes(remarks)


def main() -> None:
    arguments = parse_arguments()
    chips = [CHIPS[target] for target in arguments.targets]
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(
            chips, arguments.sample, arguments.flag, arguments.listing, Path(scratch)
        )
        try:
            if not arguments.vulkan:
                report(arguments, settings)
            if arguments.vulkan or not (arguments.models or arguments.only):
                report_vulkan(arguments, Path(scratch))
        except AssertionError as failure:
            raise SystemExit(str(failure)) from None


if __name__ == "__main__":
    main()
