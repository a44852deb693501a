"""Arithmetic on sizes that overflows int32 gives TensorFlow's result, or stops the run."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import compile_model, execute
from harness.graphs import trace
from harness.table import Case, table_test


def hashed(x):
    key = tf.size(x) * 1103515245 + 12345
    return key, x[tf.truncatemod(tf.maximum(key, 0), 7)], tf.ones([tf.maximum(key, 0) // 10**8])


test_hash_of_a_size_wraps = table_test(Case("hashed", hashed, [np.arange(11, dtype=np.float32)]))


@pytest.mark.parametrize(
    ("function", "op"),
    [
        (lambda x: tf.ones([tf.truncatemod(tf.size(x) * tf.size(x), 7)]), "Mul"),
        (lambda x: tf.size(x[:, None] + x), "Size"),
    ],
    ids=["product", "size"],
)
def test_overflow_of_a_size_stops_the_run(function, op, tmp_path):
    graph = trace(function, [tf.TensorSpec([None])])
    artifact = compile_model(graph.save(tmp_path / "model.pb"), "--targets=x86-64-sse2")
    for size in 46340, 70000:
        np.save(tmp_path / f"{size}.npy", np.ones(size, np.float32))
    execute(artifact, tmp_path / "46340.npy").succeeded()
    execute(artifact, tmp_path / "70000.npy").refused(f"{op}.*4900000000.*too large for int32")
