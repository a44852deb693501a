import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BLOCK = draw.floats(3, 5, 7)


def partition(x, parts):
    return tf.dynamic_partition(x, parts, 4)


def differences(x, y):
    return [*raw.ListDiff(x=x, y=y), *raw.ListDiff(x=y, y=x, out_idx=tf.int64)]


def sum_other_axes(x):
    return [
        tf.reduce_sum(x, raw.ListDiff(x=tf.range(tf.rank(x)), y=kept).out)
        for kept in ([1], [0, 1, 2])
    ]


def unravelled(x):
    return tf.unravel_index(x, [3, 4, 5]), tf.unravel_index(
        tf.cast(x[0], tf.int64) * 9**10, np.int64([9**12, 7])
    )


test_selections = table_test(
    Case("where", tf.where, [draw.bools(3, 5, 7)]),
    Case("where_numbers", tf.where, [np.float32([0, -0.0, np.nan, 2, 0, -1])]),
    Case("where_scalar", tf.where, [np.bool_(True)], refused_at_compile="rank 1 or more"),
    Case("where_nothing", tf.where, [draw.bools(3, 0)]),
    Case("mask", lambda x: tf.boolean_mask(x, x[:, 0] > 0), [draw.floats(37, 5)]),
    Case("partition_with_empty_part", partition, [BLOCK, draw.ints(3, 5, high=3)]),
    Case("no_such_part", partition, [BLOCK, np.int32([0, 4, 1])], refused_at_run="out of range"),
    Case("differences", differences, [draw.ints(37, high=20), draw.ints(9, high=30)]),
    Case("of_axes", sum_other_axes, [BLOCK]),
    Case("differences_with_nothing", differences, [draw.floats(5), draw.floats(0)]),
    Case(
        "unravelled",
        unravelled,
        [draw.ints(19, high=60)],
        rusticl_fault="test_rusticl_compares_a_sign_extended_int_wrongly",
    ),
)
