"""Ops whose every dimension is dynamic."""

from dataclasses import replace

import tensorflow as tf

from bench.ops.table import Op, complexes, floats, octets

SIDES = 64, 512
ROWS = 100, 2000

OPS = [
    replace(op, name=f"{op.name}, dynamic", is_dynamic=True)
    for op in [
        Op("add masks", tf.add, lambda n: [floats(4, n, n, 1), floats(4, n, n, 1)], SIDES),
        Op(
            "scale channels",
            tf.multiply,
            lambda n: [floats(4, n, 8, 96), floats(4, 1, 1, 96)],
            SIDES,
        ),
        Op(
            "pad", lambda x: tf.pad(x, [[3, 3], [3, 3], [0, 0]]), lambda n: [floats(n, n, 3)], SIDES
        ),
        Op("concat bytes", lambda *x: tf.concat(x, 1), lambda n: [octets(n, n, 3)] * 2, SIDES),
        Op("to NHWC", lambda x: tf.transpose(x, [1, 2, 0]), lambda n: [floats(3, n, n)], SIDES),
        Op(
            "bilinear",
            lambda x: tf.image.resize(x, [224, 224]),
            lambda n: [floats(1, n, n, 3)],
            SIDES,
        ),
        Op("softmax", tf.nn.softmax, lambda n: [floats(n, 500)], ROWS),
        Op("sum of rows", lambda x: tf.reduce_sum(x, 1), lambda n: [floats(n, 500)], ROWS),
        Op("matmul", tf.matmul, lambda n: [floats(n, n), floats(n, n)], SIDES),
        Op("matrix by vector", tf.matmul, lambda n: [floats(n, 500), floats(500, 1)], ROWS),
        Op("fft", tf.signal.fft, lambda n: [complexes(n, 256)], SIDES),
    ]
]
