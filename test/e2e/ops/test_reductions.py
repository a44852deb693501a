import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BLOCK = draw.floats(3, 5, 37, low=0.5, high=1.5)
TIES = draw.ints(5, 37, high=3)


def reductions(axis, **options):
    ops = tf.reduce_sum, tf.reduce_mean, tf.reduce_prod, tf.reduce_max, tf.reduce_min
    return lambda x: [op(x, axis, **options) for op in ops]


def logical(axis):
    return lambda x: [tf.reduce_any(x, axis), tf.reduce_all(x, axis)]


def extremes(axis, dtype=tf.int64):
    return lambda x: [tf.argmax(x, axis, dtype), tf.argmin(x, axis, dtype)]


def scans(x):
    return [tf.cumsum(x, -1), tf.cumsum(x, 0, exclusive=True), tf.cumsum(x, 1, True, reverse=True)]


def log_sums(x):
    scan = tf.raw_ops.CumulativeLogsumexp
    return scan(x=x, axis=0), scan(x=x, axis=-1, exclusive=True, reverse=True)


def norms(x):
    norm = tf.math.reduce_euclidean_norm
    return norm(x, [0, 2], keepdims=True), norm(x, []), norm(x[:0], 0)


test_reductions = table_test(
    Case("last_axis", reductions(-1), [BLOCK]),
    Case("first_axes_kept", reductions([1, 0], keepdims=True), [BLOCK]),
    Case("outer_axes", lambda x: tf.reduce_sum(x, [0, 2]), [BLOCK.astype(np.float64)]),
    Case("everything", tf.reduce_mean, [draw.floats(70, 70, low=0)]),
    Case("no_axes", lambda x: tf.reduce_mean(x, []), [BLOCK]),
    Case("of_nothing", reductions(1), [draw.floats(3, 0)]),
    Case("nan_spreads", reductions(1), [np.float32([[1, np.nan, 2], [np.nan, 1, 2], [1, 2, 3]])]),
    Case("integers", reductions(1), [draw.ints(17, 5, low=-9)]),
    Case("bytes", reductions(0), [draw.ints(5, 3, high=256, dtype=np.uint8)]),
    Case("bools", logical(1), [draw.bools(37, 2)]),
    Case("no_bools", logical(0), [draw.bools(0, 2)]),
    Case("scans", scans, [BLOCK]),
    Case("scan_of_nothing", scans, [draw.ints(2, 0)]),
    Case(
        "fed_axis",
        tf.reduce_sum,
        [BLOCK, np.int32(1)],
        refused_at_compile="input 1 must be known when compiling",
    ),
    Case("log_sums", log_sums, [np.float32([[-np.inf, 1, 200, 199], [-np.inf, 2, -3, -np.inf]])]),
    Case("norms", norms, [draw.floats(3, 4, 19)]),
)

test_positions = table_test(
    Case("floats", extremes(1), [BLOCK]),
    Case("first_of_ties", extremes(-1, tf.int32), [TIES]),
    Case("bytes", extremes(0), [draw.ints(37, high=256, dtype=np.uint8)]),
    Case("bools", extremes(1), [draw.bools(9, 3)]),
    Case("nan", extremes(1), [np.float32([[1, np.nan, 2], [np.nan, 2, 1], [np.nan] * 3])]),
    Case(
        "empty_axis",
        lambda x: tf.argmax(x, 1),
        [draw.floats(2, 0)],
        only_dynamic="it is refused sooner",
        refused_at_run="axis 1 is empty",
    ),
)

test_running_products = table_test(
    Case("forward", tf.math.cumprod, [draw.floats(5, 19)]),
    Case("backward", lambda x: tf.math.cumprod(x, 1, True, True), [draw.ints(3, 5, low=1)]),
)
