import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

HUNDREDTHS = np.arange(-130, 140) / 100


def searched(rows, values):
    return [
        raw.LowerBound(sorted_inputs=rows, values=values),
        raw.UpperBound(sorted_inputs=rows, values=values, out_type=tf.int64),
        raw.UpperBound(sorted_inputs=rows[:, :0], values=values),
        raw.Bucketize(input=values, boundaries=[-1, 2, 2, 4.5]),
        raw.Bucketize(input=values, boundaries=[]),
    ]


def histogram(bins):
    return lambda x, ends: tf.histogram_fixed_width(x, ends, bins)


def counted(x, weights):
    return [
        raw.Bincount(arr=x[0], size=6, weights=weights[0]),
        raw.Bincount(arr=x, size=12, weights=np.int32([])),
        raw.DenseBincount(input=x, size=6, weights=weights),
        raw.DenseBincount(input=x[1], size=9, weights=np.int64([]), binary_output=True),
    ]


def sparsely_counted(values, weights):
    at = np.int64([[0, 1], [0, 3], [2, 0], [2, 1]])
    return raw.SparseBincount(
        indices=at, values=values, dense_shape=[3, 4], size=3, weights=weights
    )


test_bins = table_test(
    Case("searched", searched, [np.sort(draw.ints(2, 13)), draw.ints(2, 19, low=-2, high=12)]),
    Case("not_finite", searched, [np.float32([[1, 2, 2]]), np.float32([[np.nan, -np.inf, 2]])]),
    Case("on_the_edges", histogram(14), [np.float32(HUNDREDTHS), np.float32([-0.3, 1.1])]),
    Case("doubles", histogram(20), [HUNDREDTHS, np.float64([-1, 1])]),
    Case("integers", histogram(7), [draw.ints(9, 9, low=-9, high=40), np.int32([-5, 30])]),
    Case("counted", counted, [draw.ints(2, 19), draw.floats(2, 19)]),
    Case("negative", counted, [-draw.ints(2, 19), draw.floats(2, 19)], refused_at_run="negative"),
    Case("sparsely_counted", sparsely_counted, [np.int32([2, 2, 0, 5]), draw.floats(4)]),
)
