import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BLOCK = draw.floats(2, 4, 5)
MARGINS = [[0, 0], [3, 1], [2, 4]]


def concat(axis):
    return lambda *parts: tf.concat(parts, axis)


def mirror(x, size):
    return tf.pad(x, [[0, 0], [size, 0], [0, 1]], "REFLECT")


def stacked_rows(x, y):
    rows = [tf.ensure_shape(row, [1, 5]) for row in (x, y)]
    return tf.raw_ops.ParallelConcat(values=rows, shape=[2, 5])


test_joins = table_test(
    Case("channels", concat(-1), [draw.floats(2, 3, size) for size in (3, 17, 1)]),
    Case("empty_part", concat(0), [draw.ints(size, 5) for size in (2, 0, 9)]),
    Case("part_used_twice", lambda x: tf.concat([tf.exp(x)] * 2 + [x], 1), [BLOCK]),
    Case("axis_first", lambda *xs: raw.Concat(concat_dim=1, values=xs), list(draw.bools(2, 3, 9))),
    Case("pack", lambda *xs: [tf.stack(xs), tf.stack(xs, -1)], list(draw.floats(3, 2, 17))),
    Case("pack_scalars", lambda *xs: tf.stack(xs), list(draw.floats(3))),
    Case("pad", lambda x: tf.pad(x, MARGINS), [BLOCK]),
    Case("pad_nothing", lambda x: tf.pad(x, MARGINS), [draw.floats(2, 0, 3)]),
    Case("fed_value", lambda x, v: tf.pad(x, MARGINS, constant_values=v), [BLOCK, np.float32(7)]),
    Case("fed_margins", tf.pad, [BLOCK, np.int32(MARGINS)], only_static="margins need a shape"),
    Case("mirrors", lambda x: [tf.pad(x, MARGINS, m) for m in ("REFLECT", "SYMMETRIC")], [BLOCK]),
    Case("fed_mirror", mirror, [BLOCK, np.int32(3)]),
    Case("mirror_too_wide", mirror, [BLOCK, np.int32(4)], refused_at_run="mirror 4 elements"),
    Case(
        "unequal_parts",
        concat(0),
        [draw.floats(2, 3), draw.floats(2, 4)],
        only_dynamic="TensorFlow will not build it",
        refused_at_run="ConcatV2.*3 and 4",
    ),
    Case("stacked_rows", stacked_rows, [draw.floats(1, 5), draw.floats(1, 5)]),
)
