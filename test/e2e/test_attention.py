"""An attention over many keys has an online softmax, and never holds all its scores."""

import numpy as np
import tensorflow as tf

from harness.commands import compile_model, execute, input_flags
from harness.draw import Draw
from harness.graphs import trace
from harness.table import Case, table_test

draw = Draw()


def attend(queries, keys, values, bias=0.0):
    return tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True) * 0.5 + bias) @ values


def operands(*batch, queries=70, keys=800, depth=8):
    return [draw.floats(*batch, length, depth) for length in (queries, keys, keys)]


def masked(hidden):
    """The first row sees nothing, the second only the last key, and the rest all from some key."""

    def function(queries, keys, values):
        count = tf.shape(keys)[-2]
        first = tf.concat([[count, count - 1], tf.range(tf.shape(queries)[-2] - 2) * 11], 0)
        return attend(queries, keys, values, tf.where(tf.range(count) < first[:, None], hidden, 0))

    return function


def heads_inside(queries, keys, values):
    scores = tf.einsum("bqhd,bkhd->bhqk", queries, keys)
    return tf.einsum("bhqk,bkhd->bqhd", tf.nn.softmax(scores), values) + queries


def with_shares(queries, keys, values):
    shares = tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True))
    return shares @ values, shares[0]


def spoiled():
    queries, keys, values = operands(2)
    queries[0, 3, 1], keys[1, 500, 2] = np.nan, np.inf
    return [queries, keys, values]


def extreme_values():
    """The infinity lies where two blocks overlap."""
    queries, keys, values = operands(keys=801)
    values[600, 0], values[:, 1] = np.inf, 1e37
    return [queries, keys, values]


test_attention = table_test(
    Case("even_blocks", attend, operands(2, 3, keys=1024)),
    Case("overlapping_blocks", attend, operands(keys=1031, queries=67, depth=19)),
    Case("few_keys", attend, operands(2, keys=40)),
    Case("large_scores", lambda q, k, v: attend(q, k, v, 30 * v[:, 0]), operands()),
    Case("infinite_mask", masked(-np.inf), operands(keys=801)),
    Case("lowest_mask", masked(np.finfo(np.float32).min), operands(keys=801)),
    Case("heads_inside", heads_inside, [draw.floats(1, n, 2, 8) for n in (65, 790, 790)]),
    Case("shares_are_read", with_shares, operands()),
    Case("not_finite", attend, spoiled()),
    Case("extreme_values", lambda *x: tf.unstack(attend(*x), 8, -1), extreme_values()),
    Case("doubles", attend, [np.float64(x) for x in operands()]),
)


def test_memory_is_linear_in_the_length(tmp_path):
    length = 8192
    graph = trace(attend, [tf.TensorSpec([2, None, 8])] * 3)
    artifact = compile_model(graph.save(tmp_path / "model.pb"))
    inputs = input_flags(graph.feed(*operands(2, queries=length, keys=length)), tmp_path)
    ran = execute("time", "--format=%M", artifact, *inputs).succeeded()
    scores_kb = 2 * length * length * 4 // 1024
    assert int(ran.stderr) < scores_kb / 20
