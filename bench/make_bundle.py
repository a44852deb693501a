"""Packs the conformance suite into one file that runs wherever there is a python3.

It holds the artifacts of the end-to-end tests, their inputs, and TensorFlow's outputs or refusals.
It also holds ResNet-50 and matrix products to time, and a tuner for each product.
Copy it to the machine with the GPU, and start it there.
"""

import argparse
import hashlib
import io
import json
import lzma
import runpy
import shutil
import sys
import tarfile
import tempfile
import zipapp
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import tensorflow as tf

from bench.cache import build_case, cached
from bench.case import CACHE
from bench.models import RECIPES, WEIGHT_PERIOD, repeating
from bench.run_bundle import CONTENTS
from harness import table
from harness.commands import ROOT, tfaot
from harness.compare import TOLERANCES, Array, Tensors, of_whole_model, peak, underflow_of, widened
from harness.draw import Draw
from harness.graphs import Graph, merge, trace

TESTS = ROOT / "test/e2e"
SOURCES = ("__init__.py", "bundle_tensors.py", "run_bundle.py", "torch_race.py", "torch_twins.py")
# The bundle is for cards. One CPU variant shows that a failure is the card's.
DEFAULT_TARGETS = "gfx803,sm_86,x86-64-sse2"
DEFAULT_MODEL = "resnet50"
# Random numbers do not compress. A case with more of them gets inputs that repeat, with a prime
# period. It is left out if it still has more, or if its inputs would take long to unpack.
MAX_CASE_BYTES = 1_000_000
INPUT_PERIOD = 4099
MAX_UNPACKED_BYTES = 20_000_000
# One window spans many artifacts, so the runtime that each carries is stored about once.
COMPRESSION = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 32 << 20}]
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


def allowed_errors(expected: Array) -> Array:
    """For each element, what `assert_match` lets pass. A negative error asks for equal bits."""
    if not (tolerance := TOLERANCES.get(expected.dtype.name)):
        return np.zeros(expected.shape)
    loosest = np.full(expected.shape, -np.inf)
    for bound in vars(expected)["bounds"]():
        loosest = np.maximum(loosest, bound)
    loosest += underflow_of(expected.dtype)
    return np.asarray(np.minimum(loosest, tolerance * peak(widened(expected))))


class Bundle:
    """Writes the files and the index that bench/run_bundle.py reads."""

    def __init__(self, folder: Path, targets: str) -> None:
        self._folder = folder
        self._targets = targets
        self._runs: list[dict[str, Any]] = []
        self._products: list[dict[str, Any]] = []
        self._tuners: list[dict[str, Any]] = []
        self.too_large: list[str] = []

    def compile(self, name: str, model: Path, flags: Sequence[str], tunes: bool = False) -> None:
        print(f"compiling {name}", file=sys.stderr)
        words = [str(model), f"--targets={self._targets}", "--no-deflate", *flags, "-o"]
        tfaot(*words, self._folder / name).succeeded()
        if tunes:
            tfaot("tune", *words, self._folder / f"{name}-tuner").succeeded()
            self._tuners.append({"artifact": f"{name}-tuner"})

    def compile_graph(self, name: str, graph: Graph, tunes: bool = False) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            self.compile(name, graph.save(Path(scratch, "model.pb")), graph.flags(), tunes)

    def add_run(
        self,
        artifact: str,
        inputs: Tensors,
        cases: Mapping[str, Tensors],
        refusal: str = "",
        timed: bool = False,
    ) -> None:
        """`cases` has the expected outputs of each case that shares the run."""
        files = {name: self._save(value) for name, value in inputs.items()}
        run = {"artifact": artifact, "inputs": files, "refusal": refusal}
        expected = {
            case: {name: self._save_expected(value) for name, value in outputs.items()}
            for case, outputs in cases.items()
        }
        self._runs.append({**run, "cases": expected, "timed": timed})

    def add_product(self, name: str, rows: int, depth: int, columns: int) -> None:
        """Both factors are inputs, which are made up where it runs."""
        factors = [tf.TensorSpec([rows, depth]), tf.TensorSpec([depth, columns])]
        self.compile_graph(name, trace(tf.matmul, factors), tunes=True)
        self._products.append({"artifact": name, "shape": [rows, depth, columns]})

    def pack(self, archive: Path) -> None:
        index = {
            "compiler": tfaot("--version").succeeded().stdout.strip(),
            "targets": self._targets,
            "tolerances": TOLERANCES,
            "too_large": self.too_large,
            "runs": self._runs,
            "products": self._products,
            "tuners": self._tuners,
        }
        (self._folder / "index.json").write_text(json.dumps(index, indent=1))
        with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
            with (
                lzma.open(Path(scratch, CONTENTS), "w", filters=COMPRESSION) as stream,
                tarfile.open(mode="w", fileobj=stream) as tar,
            ):
                tar.add(self._folder, ".")
            Path(scratch, "bench").mkdir()
            for source in SOURCES:
                shutil.copy(ROOT / "bench" / source, Path(scratch, "bench"))
            zipapp.create_archive(scratch, archive, "/usr/bin/env python3", "bench.run_bundle:main")

    def _save(self, value: Array) -> str:
        """A file is named by its contents, so fixed and open shapes share it."""
        np.save(contents := io.BytesIO(), np.asarray(value, order="C"))
        file = Path("data", f"{hashlib.sha256(contents.getvalue()).hexdigest()[:20]}.npy")
        (self._folder / "data").mkdir(exist_ok=True)
        (self._folder / file).write_bytes(contents.getvalue())
        return str(file)

    def _save_expected(self, value: Array) -> dict[str, str]:
        # With only its first bits a bound compresses, and is at most an eighth tighter.
        bounds = allowed_errors(value).view(np.uint64) >> np.uint64(49) << np.uint64(49)
        return {"values": self._save(value), "bounds": self._save(bounds.view(np.float64))}


def tables() -> Iterator[tuple[str, list[table.Case]]]:
    """Every `table_test` of the end-to-end tests, so that a new one cannot be left out."""
    for file in sorted(TESTS.rglob("test_*.py")):
        if "table_test(" in file.read_text():
            with mock.patch.object(table, "table_test", lambda *cases: list(cases)):
                names = runpy.run_path(str(file))
            for name, value in names.items():
                if name.startswith("test_") and isinstance(value, list):
                    yield f"{file.stem.removeprefix('test_')}.{name.removeprefix('test_')}", value


def with_repeating_inputs(case: table.Case) -> table.Case:
    """Only floats change, since integers may be indices or sizes."""
    inputs = [np.asarray(value) for value in case.inputs]
    if sum(value.nbytes for value in inputs) <= MAX_CASE_BYTES:
        return case
    repeated = [
        np.resize(value.flat[:INPUT_PERIOD], value.shape) if value.dtype.kind == "f" else value
        for value in inputs
    ]
    return replace(case, inputs=repeated)


def is_too_large(trial: table.Trial) -> bool:
    if trial.case.refused_at_compile:
        return False
    if sum(value.nbytes for value in trial.values) > MAX_UNPACKED_BYTES:
        return True
    outputs = [] if trial.case.refused_at_run else trial.expected.values()
    parts = [value.tobytes() for value in (*trial.values, *outputs)]
    parts.append(trial.graph.definition.SerializeToString())
    return len(zlib.compress(b"".join(parts), 1)) > MAX_CASE_BYTES


def add_trials(bundle: Bundle, name: str, trials: Sequence[table.Trial]) -> None:
    large = list(filter(is_too_large, trials))
    bundle.too_large += [f"{name} {trial.case.name}" for trial in large]
    trials = [trial for trial in trials if trial not in large]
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
            packed = [with_repeating_inputs(case) for case in cases]
            add_trials(bundle, f"{name}-fixed", table.trials_of(packed, dynamic_shapes=False))
            add_trials(bundle, f"{name}-open", table.trials_of(packed, dynamic_shapes=True))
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
    build = partial(build_case, repeating(RECIPES[name]))
    case = cached(CACHE / f"period{WEIGHT_PERIOD}", name, build)
    bundle.compile(name, case.model, case.flags())
    bundle.add_run(name, case.inputs(), {"outputs": of_whole_model(case.outputs())}, timed=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/bundle", description=__doc__)
    parser.add_argument("file", type=Path, help="the bundle to write")
    parser.add_argument("--targets", default=DEFAULT_TARGETS, help="default: %(default)s")
    parser.add_argument(
        "--models", nargs="*", choices=RECIPES, help=f"to time; default: {DEFAULT_MODEL}"
    )
    parser.add_argument("--only", default="", metavar="WORD", help="what has it in its name")
    arguments = parser.parse_args()
    if arguments.models is None:
        arguments.models = [DEFAULT_MODEL] if arguments.only in DEFAULT_MODEL else []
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
