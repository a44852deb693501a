import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

SPECIAL = np.float32([-np.inf, -1, -0.0, 0, 2, np.inf, np.nan])


def order(x, y):
    return [x < y, x <= y, x > y, x >= y, tf.equal(x, y), tf.not_equal(x, y)]


def logic(x, y):
    return [x & y, x | y, ~x, tf.equal(x, y)]


def lenient(x, y):
    return [op(x=x, y=y, incompatible_shape_error=False) for op in (raw.Equal, raw.NotEqual)]


def select(condition, x, y):
    return raw.Select(condition=condition, x=x, y=y)


test_logic = table_test(
    Case("floats", order, [SPECIAL[:, None], SPECIAL]),
    Case("integers", order, [draw.ints(37, low=-3, high=3), draw.ints(37, low=-3, high=3)]),
    Case("unsigned", order, [np.uint8([[1], [200]]), np.uint8([1, 100, 200, 255])]),
    Case("bools", logic, [draw.bools(3, 37), draw.bools(37)]),
    Case("lenient", lenient, [draw.ints(2, 3, high=2), draw.ints(3, high=2)]),
    Case(
        "mismatch", lenient, [draw.ints(2), draw.ints(3)], only_static="the rank would be dynamic"
    ),
    Case("select", select, [draw.bools(3, 17), draw.floats(3, 17), draw.floats(3, 17)]),
    Case("select_rows", select, [np.bool_([1, 0, 1]), draw.ints(3, 3), draw.ints(3, 3)]),
    Case("select_all", select, [np.False_, draw.bools(5), draw.bools(5)]),
    Case("select_broadcasts", tf.where, [draw.bools(4, 1, 1), draw.floats(3, 1), SPECIAL]),
    Case(
        "too_few_rows",
        select,
        [draw.bools(2), draw.floats(3, 2), draw.floats(3, 2)],
        only_dynamic="TensorFlow will not build it",
        refused_at_run="Select.*2 and 3",
    ),
)
