"""Sums that are serial here, and that TensorFlow splits, must lose no more than TensorFlow's.

Adding 0.1 to a float32 total again and again is off by 1e-3 after 100,000 terms.
"""

import numpy as np
import tensorflow as tf

from harness.graphs import in_float64
from harness.table import Case, table_test

raw = tf.raw_ops
COUNT = 100_000
TERMS = np.full(COUNT, 0.1, np.float32)


def zeros(x):
    return tf.zeros(tf.shape(x), tf.int32)


def segments(x):
    rows = tf.range(tf.size(x))
    return tf.math.segment_mean(x, zeros(x)), tf.sparse.segment_sum(x, rows, zeros(x))


def sparse(x):
    places = tf.cast(tf.stack([zeros(x), tf.range(tf.size(x))], 1), tf.int64)
    row = tf.SparseTensor(places, x, [1, COUNT])
    return [tf.sparse.reduce_sum(row, 1)]


def bins(x):
    values = zeros(x)
    return raw.Bincount(arr=values, size=2, weights=x), raw.DenseBincount(
        input=values, size=2, weights=x
    )


def draws(logits):
    return tf.random.stateless_categorical(logits[None], 200, [1, 2])


def serial(function, terms, **options):
    return Case(
        function.__name__,
        function,
        [terms],
        has_long_loops=True,
        **options,
    )


test_long_segments = table_test(
    *(serial(f, TERMS, reference=in_float64(f)) for f in (segments, sparse)),
    Case("bins", bins, [TERMS], reference=in_float64(bins)),
    serial(draws, np.float32([0, *np.log(TERMS)])),
)
