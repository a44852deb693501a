"""Compiles corpus cases with no flag, and holds each artifact to TensorFlow at several image sizes.

A case has one input, an NHWC image whose placeholder has no shape.
"""

import sys
import tempfile
from pathlib import Path

from bench.case import Case
from harness.commands import run_artifact, tfaot
from harness.compare import assert_match
from harness.draw import Draw
from harness.graphs import load

SIZES = ((16, 16), (37, 23), (64, 101))


def check(case: Case, scratch: Path) -> None:
    [(name, sample)] = case.inputs().items()
    graph = load(case.model, [name], case.outputs())
    tfaot(case.model, cwd=scratch).succeeded()
    for height, width in SIZES:
        inputs = graph.feed(Draw().floats(1, height, width, sample.shape[-1], low=0))
        assert_match(run_artifact(scratch / "model", inputs, graph.outputs), graph.evaluate(inputs))
        print(f"{case.folder.name} matches TensorFlow at {height}x{width}")


def main() -> None:
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            check(Case(Path(folder).resolve()), Path(scratch))


if __name__ == "__main__":
    main()
