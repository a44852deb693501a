"""Freezes each model once, and keeps it until its recipe changes."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from bench import models
from bench.case import CACHE, Case
from harness.compare import Array
from harness.graphs import Graph, freeze, load

SEED = 0
# Two inputs must move the output by this share of its peak, a hundred times the tolerance, or an
# engine that ignored its input could pass.
SMALLEST_RESPONSE = 1e-2
RECIPES = models.RECIPES | models.OTHER_RECIPES


def build_case(recipe: models.Recipe, case: Case) -> None:
    keras.utils.set_random_seed(SEED)
    random = np.random.default_rng(SEED)
    model = recipe.build(random)
    values, other_values = recipe.draw_inputs(random), recipe.draw_inputs(random)

    def call(*inputs: tf.Tensor) -> tf.Tensor:
        return model(inputs if len(inputs) > 1 else inputs[0])

    freeze(call, [tf.TensorSpec(x.shape, x.dtype) for x in model.inputs]).save(
        case.folder / "open.pb"
    )
    graph = freeze(call, [tf.TensorSpec(value.shape, value.dtype) for value in values])

    outputs = graph.evaluate(graph.feed(*values))
    for name, other in graph.evaluate(graph.feed(*other_values)).items():
        response = np.abs(outputs[name] - other).max() / np.abs(other).max()
        if not response > SMALLEST_RESPONSE:
            raise RuntimeError(f"{case.folder.name} hardly depends on its input ({response:.1g})")

    graph.save(case.model)
    record(case, graph, values)


def record(case: Case, graph: Graph, values: list[Array]) -> None:
    inputs = graph.feed(*values)
    case.record(inputs, graph.evaluate(inputs), sorted({node.op for node in graph.definition.node}))


def copy_case(source: Path, case: Case) -> None:
    shutil.copytree(source, case.folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    # The corpus's folders are read-only, and their copies would be too.
    for folder in case.folder.glob("**/"):
        folder.chmod(0o755)
    if draw := models.TRAINED.get(case.name):
        graph = load(case.model, case.inputs(), case.outputs())
        record(case, graph, draw(np.random.default_rng(SEED)))


def build_batch(single: Case, size: int, case: Case) -> None:
    """The items all differ, so that an engine which mixed them up would be wrong."""
    random = np.random.default_rng(SEED)
    if recipe := models.RECIPES.get(single.name):
        items = [recipe.draw_inputs(random) for _ in range(size)]
    else:
        items = [[np.roll(x, i, 1) for x in single.inputs().values()] for i in range(size)]
    case.model.symlink_to(single.dynamic_model)
    graph = load(case.model, single.inputs(), single.outputs())
    record(case, graph, [np.concatenate(column) for column in zip(*items, strict=True)])


def cached(folder: Path, name: str, build: Callable[[Case], None]) -> Case:
    case = Case(folder / name)
    revision = RECIPES[name].revision if name in RECIPES else 1
    stamp = case.folder / f"recipe-{revision}-{tf.__version__}-{keras.__version__}"
    if not stamp.exists():
        print(f"building {case.folder}", file=sys.stderr)
        shutil.rmtree(case.folder, ignore_errors=True)
        case.folder.mkdir(parents=True)
        build(case)
        stamp.touch()
    return case


def cached_case(name: str) -> Case:
    return cached(CACHE, name, partial(build_case, RECIPES[name]))


def cached_trained_case(name: str, corpus: Path) -> Case:
    return cached(CACHE, name, partial(copy_case, corpus / "models" / name))


def cached_batch(single: Case, size: int) -> Case:
    return cached(CACHE / f"batch{size}", single.name, partial(build_batch, single, size))
