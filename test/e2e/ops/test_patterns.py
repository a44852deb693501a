import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

MATRICES = draw.floats(2, 5, 7)


def bands(x):
    return [tf.linalg.band_part(x, *band) for band in ((-1, 0), (1, 2), (0, -1))]


def fill(size, value):
    return tf.fill([2, size], value)


def broadcast(x, size):
    return tf.broadcast_to(x, [2, size, 17])


test_patterns = table_test(
    Case("fill", fill, [np.int32(17), np.float32(2.5)]),
    Case("fill_like", lambda x: tf.fill(tf.shape(x), True), [MATRICES]),
    Case("positions", lambda x: tf.range(tf.size(x)), [MATRICES]),
    Case("range_down", tf.range, list(np.int64([9, -5, -3]))),
    Case("empty_range", tf.range, list(np.int32([4, 4, 2]))),
    Case("float_range", tf.range, list(np.float32([0.5, 3, 0.3]))),
    Case("constant_range", lambda x: x + tf.range(1.0, -0.75, -0.25), [MATRICES]),
    Case("broadcast", broadcast, [draw.floats(3, 1), np.int32(3)]),
    Case("tile", lambda x: tf.tile(x, [2, 1, 3]), [MATRICES]),
    Case("tile_fed", lambda x, n: tf.tile(x, [n, 2]), [draw.ints(1, 3), np.int32(4)]),
    Case("tile_never", lambda x: tf.tile(x, [1, 0, 1]), [MATRICES]),
    Case("one_hot", lambda x: tf.one_hot(x, 17), [draw.ints(3, 4, low=-2, high=20)]),
    Case(
        "one_hot_first",
        lambda x, n: tf.one_hot(x, n, 5, -1, 0),
        [np.uint8([0, 200]), np.int32(201)],
    ),
    Case("bands", bands, [MATRICES]),
    Case("fed_band", tf.linalg.band_part, [MATRICES, np.int64(2), np.int64(-1)]),
    Case("negative_size", fill, [np.int32(-1), np.float32(0)], refused_at_run="holds -1"),
    Case(
        "size_overflows",
        tf.tile,
        [np.ones((1, 1)), np.int64([2**32, 2**32])],
        only_static="the multiples need a length",
        refused_at_run="too large",
    ),
    Case("endless_range", tf.range, list(np.int32([0, 5, 0])), refused_at_run="do not lead"),
    Case("shrinking", broadcast, [draw.floats(3, 1), np.int32(1)], refused_at_run="size 3 to 1"),
)


def spaced(start, stop, count):
    return [tf.raw_ops.LinSpace(start=start, stop=stop, num=num) for num in (count, 1)]


def common_shape(a, b):
    return tf.broadcast_dynamic_shape(tf.shape(a), tf.shape(b))


test_sizes = table_test(
    Case("spaced", spaced, [np.float32(3), np.float32(-1), np.int32(37)]),
    Case("common_shape", common_shape, [draw.floats(2, 1, 0), draw.floats(5, 1)]),
)
