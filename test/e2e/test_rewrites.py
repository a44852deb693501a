"""Fusion, shape inference and buffer reuse keep results correct."""

import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.table import Case, table_test

draw = Draw()
ONE_ROW = np.linspace(-2, 2, 8, dtype=np.float32)[None]
TENTHS = np.full((1 << 20, 4), 0.1, np.float32)


def padded_tile(x):
    return tf.pad(tf.tile(x, [2]), [[1, 1]])


def padded_transpose(x):
    return tf.pad(tf.reshape(tf.transpose(x), [-1]), [[1, 1]])


@control_flow_v1()
def wrapping_index(table):
    def step(count, seed, total):
        seed = seed * 1103515245 + 12345
        return count + 1, seed, total + table[tf.truncatemod(tf.maximum(seed, 0), 7)]

    return tf.while_loop(lambda count, *_: count < 20, step, (0, 1, 0.0))[2]


@control_flow_v1()
def swap_and_share(a, b):
    def step(count, a, b, c):
        return count + 1, b, a + c, b

    return tf.while_loop(lambda count, *_: count < 5, step, (0, a, b, a))[1:]


@control_flow_v1()
def growth(x):
    shapes = (tf.TensorShape([]), tf.TensorShape([None]))

    def step(count, sofar):
        return count + 1, tf.concat([sofar, sofar[:2] * 2], 0)

    return tf.while_loop(lambda count, _: count < 4, step, (0, x), shapes)[1]


@control_flow_v1()
def recurrence(x):
    def step(time, states):
        return time + 1, states.write(time, tf.tanh(states.read(time - 1)) + x)

    first = tf.TensorArray(tf.float32, 9, clear_after_read=False).write(0, x)
    return tf.while_loop(lambda time, _: time < 9, step, (1, first))[1].stack()


test_views = table_test(
    Case("padded_tile_of_nothing", padded_tile, [draw.floats(0)]),
    Case("padded_transpose_of_nothing", padded_transpose, [draw.floats(3, 0)]),
    Case("padded_transpose", padded_transpose, [draw.floats(3, 7)]),
)

test_no_kernel = table_test(Case("identity", lambda x: [x, x], [draw.floats(2, 3)]))

test_packed_weights = table_test(
    Case("one_is_read", lambda x: (x @ ONE_ROW)[2, 0], [draw.floats(3, 1)]),
)

test_long_sums = table_test(
    Case("whole", tf.reduce_mean, [TENTHS], reference=lambda x: tf.reduce_mean(x[0])),
    Case(
        "columns",
        lambda x: tf.reduce_mean(x, 0),
        [TENTHS],
        reference=lambda x: tf.reduce_mean(x[:1], 0),
        has_long_loops=True,
    ),
)

test_loops = table_test(
    Case("wrapping_index", wrapping_index, [draw.floats(7)]),
    Case("swap_and_share", swap_and_share, [draw.floats(5), draw.floats(5)]),
    Case("growth", growth, [draw.floats(3)]),
    Case("recurrence", recurrence, [draw.floats(18)]),
)
