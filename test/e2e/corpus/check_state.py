"""Holds a stateful model's second call to TensorFlow's, within one process and across two."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from bench.case import Case
from harness.commands import run_artifact, tfaot
from harness.compare import assert_match, of_whole_model

DEVICES = ("cpu", "opencl")


def check(case: Case, scratch: Path) -> None:
    artifact, state = scratch / "model", scratch / "state"
    tfaot(case.folder / "saved_model", "--targets=x86-64,opencl-c", "-o", artifact).succeeded()
    inputs, first = case.inputs(), case.outputs()
    second = {
        name: np.load(case.folder / f"out{index}_second_call.npy")
        for index, name in enumerate(first)
    }
    calls = [
        (first, f"--save-state={state}"),
        (second, f"--load-state={state}"),
        (second, "--repeat=2"),
    ]
    for device in DEVICES:
        for expected, flag in calls:
            outputs = run_artifact(artifact, inputs, expected, f"--device={device}", flag)
            assert_match(outputs, of_whole_model(expected))
        print(f"{case.folder.name}: both calls match on {device}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="folders of the corpus")
    for folder in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as scratch:
            check(Case(folder), Path(scratch))


if __name__ == "__main__":
    main()
