"""Holds one artifact of the headline command to TensorFlow on the CPU and on both simulators."""

import argparse
import tempfile
import time
from pathlib import Path

from bench import choose
from bench.case import Case
from harness.commands import HEADLINE_TARGETS, tfaot
from harness.compare import assert_match, of_whole_model
from harness.devices import Device

DEVICES = (Device("cpu", "x86-64"), Device("cuda", "sm_86"), Device("amd", "gfx803"))


def check(case: Case, artifact: Path) -> None:
    tfaot(case.model, f"--targets={HEADLINE_TARGETS}", "-o", artifact, *case.flags()).succeeded()
    inputs, expected = case.inputs(), case.outputs()
    for device in DEVICES:
        start = time.monotonic()
        assert_match(device.run(artifact, inputs, expected), of_whole_model(expected))
        seconds = time.monotonic() - start
        print(f"{case.folder.name} matches on {device.name}, in {seconds:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", help=choose.HELP)
    for case in choose.choose_cases(parser.parse_args().cases):
        with tempfile.TemporaryDirectory() as scratch:
            check(case, Path(scratch, "model"))


if __name__ == "__main__":
    main()
