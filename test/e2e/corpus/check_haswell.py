"""Holds a model to TensorFlow on the simulated Haswell machine, and to its memory plan."""

import argparse
import tempfile
from pathlib import Path

from bench import choose
from bench.case import Case
from harness.commands import run_artifact, tfaot
from harness.compare import assert_match, of_whole_model
from harness.haswell import Haswell, planned_bytes

# For the inputs and the status word.
ALLOWANCE = 1.1


def check(case: Case, folder: Path) -> None:
    artifact, machine = folder / "model", Haswell(folder / "log")
    tfaot(case.model, "--targets=opencl", "-o", artifact, *case.flags()).succeeded()
    under = ["env", *map("=".join, machine.env(TFAOT_CACHE="off").items())]
    expected = case.outputs()
    assert_match(
        run_artifact(artifact, case.inputs(), expected, "--device=opencl", under=under),
        of_whole_model(expected),
    )

    weights, arena = planned_bytes(artifact)
    ratio = machine.peak_bytes() / (weights + arena)
    print(
        f"{case.folder.name} matches, from {', '.join(machine.builds())}. It allocates "
        f"{machine.peak_bytes():,} bytes, which is {ratio:.1%} of its weights ({weights:,}) "
        f"and arena ({arena:,})"
    )
    if ratio > ALLOWANCE:
        raise SystemExit(f"error: that is more than {ALLOWANCE:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", help=choose.HELP)
    for case in choose.choose_cases(parser.parse_args().cases):
        with tempfile.TemporaryDirectory() as scratch:
            check(case, Path(scratch))


if __name__ == "__main__":
    main()
