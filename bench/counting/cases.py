"""The benchmark's models by name. Importing this takes as long as importing TensorFlow."""

from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf

from bench.cache import SEED, cached, cached_case, cached_trained_case, record
from bench.case import CACHE, Case
from bench.models import RECIPES, TRAINED
from harness.graphs import trace

MATMUL_SIZE = 2048
# Whether the right operand is constant, and so is packed when compiling.
MATMULS = {f"matmul{MATMUL_SIZE}": False, f"matmul{MATMUL_SIZE}_weights": True}


def build_matmul(has_weights: bool, case: Case) -> None:
    shape = MATMUL_SIZE, MATMUL_SIZE
    left, right = np.random.default_rng(SEED).standard_normal((2, *shape), np.float32)
    if has_weights:
        graph, values = trace(lambda x: x @ right, [tf.TensorSpec(shape)]), [left]
    else:
        graph, values = trace(tf.matmul, [tf.TensorSpec(shape)] * 2), [left, right]
    graph.save(case.model)
    record(case, graph, values)


def model_names(corpus: Path) -> list[str]:
    return [*RECIPES, *(name for name in TRAINED if (corpus / "models" / name).exists())]


def named_case(name: str, corpus: Path) -> Case:
    if name in MATMULS:
        return cached(CACHE, name, partial(build_matmul, MATMULS[name]))
    if name not in (known := model_names(corpus)):
        names = ", ".join([*MATMULS, *known])
        raise SystemExit(f"error: '{name}' is neither a folder with a case.json nor one of {names}")
    return cached_case(name) if name in RECIPES else cached_trained_case(name, corpus)
