"""Packs the conformance suite into one file that runs wherever there is a python3.

It holds the artifacts of the end-to-end tests, their inputs, and TensorFlow's outputs or refusals.
It also holds matrix products to time.
Copy it to the machine with the GPU, and start it there.
"""

import argparse
import json
import runpy
import shutil
import sys
import tempfile
import zipapp
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import tensorflow as tf

from bench.cache import cached_case
from bench.models import RECIPES
from harness import table
from harness.commands import HEADLINE_TARGETS, ROOT, tfaot
from harness.compare import SMALLEST_PEAK, TOLERANCES, Tensors
from harness.draw import Draw
from harness.graphs import Graph, merge, trace

TESTS = ROOT / "test/e2e"
SOURCES = ("__init__.py", "run_bundle.py", "torch_race.py", "torch_twins.py")
# Rows, depth and columns: cubes, a row alone, a layer of BERT, and two of ResNet.
PRODUCTS = (
    (1024, 1024, 1024),
    (2048, 2048, 2048),
    (4096, 4096, 4096),
    (1, 4096, 4096),
    (128, 768, 3072),
    (3136, 576, 64),
    (49, 4608, 512),
)


class Bundle:
    """Writes the files and the index that bench/run_bundle.py reads."""

    def __init__(self, folder: Path, targets: str) -> None:
        self._folder = folder
        self._targets = targets
        self._runs: list[dict[str, Any]] = []
        self._products: list[dict[str, Any]] = []

    def compile(self, name: str, model: Path, flags: Sequence[str]) -> None:
        print(f"compiling {name}", file=sys.stderr)
        tfaot(model, f"--targets={self._targets}", "-o", self._folder / name, *flags).succeeded()

    def compile_graph(self, name: str, graph: Graph) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            self.compile(name, graph.save(Path(scratch, "model.pb")), graph.flags())

    def add_run(
        self,
        artifact: str,
        inputs: Tensors,
        cases: Mapping[str, Tensors],
        refusal: str = "",
        timed: bool = False,
    ) -> None:
        """`cases` has the expected outputs of each case that shares the run."""
        run = {"artifact": artifact, "inputs": self._save(inputs), "refusal": refusal}
        expected = {name: self._save(outputs) for name, outputs in cases.items()}
        self._runs.append({**run, "cases": expected, "timed": timed})

    def add_product(self, name: str, rows: int, depth: int, columns: int) -> None:
        """Both factors are inputs, which are made up where it runs."""
        factors = [tf.TensorSpec([rows, depth]), tf.TensorSpec([depth, columns])]
        self.compile_graph(name, trace(tf.matmul, factors))
        self._products.append({"artifact": name, "shape": [rows, depth, columns]})

    def pack(self, archive: Path) -> None:
        index = {
            "compiler": tfaot("--version").succeeded().stdout.strip(),
            "targets": self._targets,
            "tolerances": TOLERANCES,
            "smallest_peak": SMALLEST_PEAK,
            "runs": self._runs,
            "products": self._products,
        }
        (self._folder / "index.json").write_text(json.dumps(index, indent=1))
        (self._folder / "bench").mkdir()
        for source in SOURCES:
            shutil.copy(ROOT / "bench" / source, self._folder / "bench")
        start = "bench.run_bundle:main"
        zipapp.create_archive(self._folder, archive, "/usr/bin/env python3", start, compressed=True)

    def _save(self, tensors: Tensors) -> dict[str, str]:
        folder = self._folder / "data"
        folder.mkdir(exist_ok=True)
        files = {}
        for number, (name, value) in enumerate(tensors.items(), len(list(folder.iterdir()))):
            files[name] = f"data/{number}.npy"
            np.save(self._folder / files[name], np.asarray(value, order="C"))
        return files


def tables() -> Iterator[tuple[str, list[table.Case]]]:
    """Every `table_test` of the end-to-end tests, so that a new one cannot be left out."""
    for file in sorted(TESTS.rglob("test_*.py")):
        if "table_test(" in file.read_text():
            with mock.patch.object(table, "table_test", lambda *cases: list(cases)):
                names = runpy.run_path(str(file))
            for name, value in names.items():
                if name.startswith("test_") and isinstance(value, list):
                    yield f"{file.stem.removeprefix('test_')}.{name.removeprefix('test_')}", value


def add_trials(bundle: Bundle, name: str, trials: Sequence[table.Trial]) -> None:
    for trial in trials:
        if refusal := trial.case.refused_at_run:
            artifact = f"{name}-{trial.case.name}"
            bundle.compile_graph(artifact, trial.graph)
            bundle.add_run(artifact, trial.inputs, {trial.case.name: {}}, refusal)
    for number, group in enumerate(table.groups_of(trials)):
        bundle.compile_graph(f"{name}-{number}", merge(trial.graph for trial in group))
        inputs = {key: value for trial in group for key, value in trial.inputs.items()}
        bundle.add_run(f"{name}-{number}", inputs, {t.case.name: t.expected for t in group})


def add_suite(bundle: Bundle, word: str) -> None:
    for name, cases in tables():
        if word in name:
            add_trials(bundle, f"{name}-fixed", table.trials_of(cases, open_shapes=False))
            add_trials(bundle, f"{name}-open", table.trials_of(cases, open_shapes=True))
    for network in runpy.run_path(str(TESTS / "test_networks.py"))["NETWORKS"]:
        if word in (name := f"networks.{network.__name__}"):
            graph, samples = network(Draw())
            bundle.compile_graph(name, graph)
            for number, values in enumerate(samples):
                inputs = graph.feed(*values)
                bundle.add_run(name, inputs, {f"sample{number}": graph.evaluate(inputs)})


def add_products(bundle: Bundle, word: str) -> None:
    for shape in PRODUCTS:
        if word in (name := f"product-{'x'.join(map(str, shape))}"):
            bundle.add_product(name, *shape)


def add_benchmark(bundle: Bundle, name: str) -> None:
    case = cached_case(name)
    bundle.compile(name, case.model, case.flags())
    bundle.add_run(name, case.inputs(), {"outputs": case.outputs()}, timed=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/bundle", description=__doc__)
    parser.add_argument("file", type=Path, help="the bundle to write")
    parser.add_argument("--targets", default=HEADLINE_TARGETS, help="default: %(default)s")
    parser.add_argument("--models", default=[], nargs="+", choices=RECIPES, help="to time as well")
    parser.add_argument(
        "--only", default="", metavar="WORD", help="the tests and products with it in the name"
    )
    arguments = parser.parse_args()
    if arguments.file.is_dir() or not arguments.file.parent.is_dir():
        parser.error(f"'{arguments.file}' must name a file in a folder that exists")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(dir=arguments.file.parent) as scratch:
        folder = Path(scratch, "contents")
        folder.mkdir()
        bundle = Bundle(folder, arguments.targets)
        try:
            add_suite(bundle, arguments.only)
            add_products(bundle, arguments.only)
            for name in arguments.models:
                add_benchmark(bundle, name)
        except AssertionError as failure:
            raise SystemExit(str(failure)) from None
        if not any(folder.iterdir()):
            raise SystemExit(f"error: no test has '{arguments.only}' in its name")
        bundle.pack(Path(scratch, "bundle"))
        Path(scratch, "bundle").replace(arguments.file)
    print(f"made {arguments.file}: {arguments.file.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
