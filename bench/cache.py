"""Freezes each model once, and keeps it until its recipe changes."""

import os
import shutil
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from bench import models
from bench.case import Case
from harness.graphs import freeze

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tfaot/bench"
SEED = 0
# Two inputs must move the output by this share of its peak, a hundred times the tolerance, or an
# engine that ignored its input could pass.
SMALLEST_RESPONSE = 1e-2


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
    case.record(graph.feed(*values), outputs, sorted({node.op for node in graph.definition.node}))


def cached_case(name: str) -> Case:
    case = Case(CACHE / name)
    stamp = (
        case.folder / f"recipe-{models.RECIPES[name].revision}-{tf.__version__}-{keras.__version__}"
    )
    if not stamp.exists():
        print(f"building {case.folder}", file=sys.stderr)
        shutil.rmtree(case.folder, ignore_errors=True)
        case.folder.mkdir(parents=True)
        build_case(models.RECIPES[name], case)
        stamp.touch()
    return case
