import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def counted(dtype=tf.int32):
    return lambda x: list(tf.unique_with_counts(x, dtype))


def signs(x):
    """The reciprocal shows which of the two zeros was kept."""
    values, places, counts = tf.unique_with_counts(x)
    return [1 / values, places, counts]


def slices(x):
    raw = tf.raw_ops
    return [
        *raw.UniqueV2(x=x, axis=[0]),
        *raw.UniqueWithCountsV2(x=x, axis=[-2], out_idx=tf.int64),
        *raw.UniqueV2(x=x[0, :, 0], axis=np.int32([])),
    ]


test_unique = table_test(
    Case("few", counted(), [draw.ints(70, low=-5, high=5)]),
    Case("many_collide", counted(tf.int64), [draw.ints(3000, high=5000, dtype=np.int64) << 32]),
    Case("all_distinct", lambda x: list(tf.unique(x)), [draw.floats(37, dtype=np.float64)]),
    Case("zeros_and_nan", signs, [np.float32([-0.0, np.nan, 0, 1, np.nan, np.inf, 1, 0])]),
    Case("bools", counted(), [draw.bools(9)]),
    Case("nothing", counted(), [draw.floats(0)]),
    Case("size_is_used", lambda x: tf.reduce_mean(tf.unique(x).y * 2), [draw.ints(37)]),
    Case("slices", slices, [draw.ints(2, 30, 2, high=2)[[0, 1, 0]]]),
)
