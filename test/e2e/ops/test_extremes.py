"""How each max or min op handles NaN, and a type's smallest and largest values."""

import numpy as np
import tensorflow as tf

from harness.table import Case, table_test
from harness.variables import updated

raw = tf.raw_ops
NAN, INF = np.nan, np.inf

# TensorFlow's result for some ops depends on where in a vector an element lies, but not for these.
EARLY_NAN = np.float32([[1, NAN, 2, 3], [2, NAN, 1, 3], [-INF] * 4])
ROWS = np.float32(
    [*EARLY_NAN, [NAN, 1, 2, 3], [1, 3, NAN, 2], [1, 3, 2, NAN], [NAN] * 4, [NAN, -INF, -INF, -INF]]
)


def images(rows, dtype=np.float32):
    """A 2 by 2 image for each row, with channels that fill a vector and leave a tail."""
    return rows.reshape(-1, 2, 2, 1).repeat(19, -1).astype(dtype)


def pools(x):
    window = [1, 2, 2, 1]
    return [
        tf.nn.max_pool2d(x, 2, 2, "VALID"),
        tf.nn.max_pool2d(x, 3, 1, "SAME"),
        raw.MaxPoolV2(input=x, ksize=window, strides=window, padding="VALID"),
        tf.nn.max_pool_with_argmax(x, 2, 2, "VALID"),
        tf.nn.dilation2d(x, tf.zeros([2, 2, 19], x.dtype), [1] * 4, "VALID", "NHWC", [1] * 4),
    ]


def fractional(x):
    return raw.FractionalMaxPool(value=x, pooling_ratio=[1, 2, 2, 1], seed=1, deterministic=True)


def pool_gradients(x):
    pooled = [
        tf.nn.max_pool2d(x, 2, 1, "SAME"),
        tf.nn.max_pool_with_argmax(x, 2, 2, "VALID")[0],
        tf.nn.max_pool3d(x[:3, None], [1, 2, 2], [1, 2, 2], "VALID"),
    ]
    return [tf.gradients(y, x) for y in pooled]


def volumes(x):
    return tf.nn.max_pool3d(x[:, None], [1, 2, 2], [1, 2, 2], "VALID")


def across_channels(x):
    return tf.nn.max_pool2d(x[:, None, None], [1, 1, 1, 4], [1, 1, 1, 4], "VALID")


def along_rows(x):
    return [tf.reduce_max(x, 1), tf.reduce_min(-x, 1), tf.argmax(x, 1), tf.argmin(-x, 1)]


def segments(x):
    data, ids = tf.reshape(x, [-1]), np.arange(len(ROWS)).repeat(4)
    return [
        tf.math.segment_max(data, ids),
        tf.math.segment_min(-data, ids),
        tf.math.unsorted_segment_max(data, ids, len(ROWS)),
        tf.math.unsorted_segment_min(-data, ids, len(ROWS)),
    ]


def scatters(x):
    start, rows = x[:, 0], np.arange(len(ROWS)).repeat(3)
    updates = tf.reshape(x[:, 1:], [-1])
    return [
        tf.tensor_scatter_nd_max(start, rows[:, None], updates),
        tf.tensor_scatter_nd_min(start, rows[:, None], updates),
        updated("ResourceScatterMax", [start], rows, updates),
        updated("ScatterMin", [start], rows, updates),
    ]


def sparse(x):
    places, values = np.argwhere(np.ones_like(EARLY_NAN)), tf.reshape(x, [-1])
    a, b = (tf.SparseTensor(places, v, EARLY_NAN.shape) for v in (values, values[::-1]))
    return tf.sparse.reduce_max(a, 1), tf.sparse.maximum(a, b).values


def elementwise(x):
    a, b, c, _ = tf.unstack(x, 4, 1)
    clipped = raw.ClipByValue(t=c, clip_value_min=a, clip_value_max=b)
    return tf.maximum(a, b), tf.minimum(a, b), clipped


def adamax(x):
    ones = tf.ones_like(x)
    return updated("ResourceApplyAdaMax", [ones] * 3, 0.5, 0.1, 0.8, 0.9, 0.01, x)[2]


def greedy_labels(x):
    (labels,), costs = tf.nn.ctc_greedy_decoder(x[None], [1] * len(ROWS), blank_index=1)
    return labels.indices, labels.values, costs


def measured_range(x):
    return raw.QuantizeAndDequantizeV2(input=x, input_min=0, input_max=0)


test_extremes = table_test(
    Case("pools", pools, [images(ROWS)]),
    Case("pools_float16", pools, [images(ROWS, np.float16)]),
    Case("fractional", fractional, [images(ROWS)]),
    Case("pool_gradients", pool_gradients, [images(ROWS)]),
    Case("volumes", volumes, [images(EARLY_NAN)]),
    Case("across_channels", across_channels, [ROWS]),
    Case("along_rows", along_rows, [ROWS]),
    Case("segments", segments, [ROWS]),
    Case("scatters", scatters, [ROWS]),
    Case("sparse", sparse, [EARLY_NAN]),
    Case("elementwise", elementwise, [ROWS]),
    Case("adamax", adamax, [ROWS]),
    Case("greedy_labels", greedy_labels, [ROWS]),
    Case("measured_range", measured_range, [ROWS[0]]),
)
