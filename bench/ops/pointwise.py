"""Elementwise ops, reductions, scans and random numbers."""

import numpy as np
import tensorflow as tf

from bench.ops.table import Op, bools, complexes, doubles, floats, ints, longs, octets, positives

LONG = 30_000, 3_000_000
ROWS = 30, 2000
PIXELS = 10_000, 1_000_000
SLOW = 5000, 300_000
SEED = [1, 2]

OPS = [
    Op("add", tf.add, lambda n: [floats(n), floats(n)], LONG),
    Op("add, 3 channels", tf.add, lambda n: [floats(n, 3), floats(3)], PIXELS),
    Op("multiply by column", tf.multiply, lambda n: [floats(n, 3), floats(n, 1)], PIXELS),
    Op("outer difference", tf.subtract, lambda n: [floats(n, 1), floats(1, 1000)], ROWS),
    Op("add halves", tf.add, lambda n: [floats(n, dtype=np.float16)] * 2, LONG),
    Op("add bytes", tf.add, lambda n: [octets(n), octets(n)], LONG),
    Op("multiply complex", tf.multiply, lambda n: [complexes(n), complexes(n)], PIXELS),
    Op("abs complex", tf.abs, lambda n: [complexes(n)], PIXELS),
    Op("divide", tf.divide, lambda n: [floats(n), positives(n)], LONG),
    Op("floordiv", tf.math.floordiv, lambda n: [ints(n, high=9999), ints(n, low=1)], PIXELS),
    Op("floormod", tf.math.floormod, lambda n: [floats(n), positives(n)], PIXELS),
    Op("compare", tf.greater, lambda n: [floats(n), floats(n)], LONG),
    Op("logical and", tf.logical_and, lambda n: [bools(n), bools(n)], LONG),
    Op("select", tf.where, lambda n: [bools(n), floats(n), floats(n)], LONG),
    Op("cast bytes", lambda x: tf.cast(x, tf.float32), lambda n: [octets(n)], LONG),
    Op("cast to int64", lambda x: tf.cast(x, tf.int64), lambda n: [positives(n)], LONG),
    *(
        Op(function.__name__, function, lambda n: [positives(n)], LONG)
        for function in (tf.exp, tf.math.log, tf.tanh, tf.sigmoid, tf.sin, tf.math.erf)
    ),
    *(
        Op(function.__name__, function, lambda n: [positives(n)], PIXELS)
        for function in (tf.math.rsqrt, tf.math.softplus, tf.nn.elu, tf.atan, tf.tan, tf.round)
    ),
    *(
        Op(function.__name__, function, lambda n: [positives(n)], SLOW)
        for function in (tf.math.lgamma, tf.math.digamma, tf.math.bessel_i0e, tf.asinh)
    ),
    Op("erfinv", tf.math.erfinv, lambda n: [floats(n)], SLOW),
    Op("igamma", tf.math.igamma, lambda n: [positives(n), positives(n)], SLOW),
    Op("pow", tf.pow, lambda n: [positives(n), floats(n)], PIXELS),
    Op("exp float64", tf.exp, lambda n: [doubles(n)], PIXELS),
    Op("sum", tf.reduce_sum, lambda n: [positives(n)], LONG),
    Op("sum int64", tf.reduce_sum, lambda n: [longs(n, high=99)], LONG),
    Op("max", tf.reduce_max, lambda n: [floats(n)], LONG),
    Op("any", tf.reduce_any, lambda n: [bools(n)], LONG),
    Op("sum of rows", lambda x: tf.reduce_sum(x, 1), lambda n: [floats(n, 1000)], ROWS),
    Op("sum of columns", lambda x: tf.reduce_sum(x, 0), lambda n: [floats(n, 1000)], ROWS),
    Op("sum of 3", lambda x: tf.reduce_sum(x, 1), lambda n: [floats(n, 3)], PIXELS),
    Op("max of 10", lambda x: tf.reduce_max(x, 1), lambda n: [floats(n, 10)], SLOW),
    Op("mean of 3 channels", lambda x: tf.reduce_mean(x, 0), lambda n: [positives(n, 3)], PIXELS),
    Op("moments", lambda x: tf.nn.moments(x, [0, 1]), lambda n: [floats(n, 32, 64)], ROWS),
    Op("logsumexp", lambda x: tf.reduce_logsumexp(x, 1), lambda n: [floats(n, 1000)], ROWS),
    Op("argmax", tf.argmax, lambda n: [floats(n)], LONG),
    Op("argmax of rows", lambda x: tf.argmax(x, 1), lambda n: [floats(n, 1000)], ROWS),
    Op("argmax of columns", lambda x: tf.argmax(x, 0), lambda n: [floats(n, 1000)], ROWS),
    Op("argmax of 21", lambda x: tf.argmax(x, 1), lambda n: [floats(n, 21)], SLOW),
    Op("softmax", tf.nn.softmax, lambda n: [floats(n, 1000)], ROWS),
    Op("softmax of 2", tf.nn.softmax, lambda n: [floats(n, 2)], SLOW),
    Op("log softmax of 21", tf.nn.log_softmax, lambda n: [floats(n, 21)], SLOW),
    Op("cumsum", tf.cumsum, lambda n: [ints(n)], LONG),
    Op("cumsum of rows", lambda x: tf.cumsum(x, 1), lambda n: [floats(n, 1000)], ROWS),
    Op("cumsum of columns", lambda x: tf.cumsum(x, 0), lambda n: [floats(n, 1000)], ROWS),
    Op(
        "cross entropy",
        tf.nn.sparse_softmax_cross_entropy_with_logits,
        lambda n: [ints(n, high=1000), floats(n, 1000)],
        ROWS,
    ),
    Op(
        "random uniform",
        lambda x, seed: x + tf.random.stateless_uniform(x.shape, seed),
        lambda n: [floats(n), ints(2)],
        PIXELS,
    ),
    Op(
        "random normal",
        lambda x, seed: x + tf.random.stateless_normal(x.shape, seed),
        lambda n: [floats(n), ints(2)],
        PIXELS,
    ),
    Op(
        "multinomial",
        lambda x: tf.random.stateless_categorical(x, 4, SEED),
        # TensorFlow's draws for later rows depend on its number of threads.
        lambda n: [floats(1, n)],
        (1000, 250_000),
    ),
]
