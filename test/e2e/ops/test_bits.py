import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def bitwise(a, b):
    kinds = raw.BitwiseAnd, raw.BitwiseOr, raw.BitwiseXor, raw.LeftShift, raw.RightShift
    return [raw.Invert(x=a), *(kind(x=a, y=b) for kind in kinds)]


def bitcast(dtype):
    return lambda x: tf.bitcast(x, dtype)


test_bits = table_test(
    Case("signed", bitwise, [draw.ints(3, 1, low=-999, high=999), np.arange(-3, 40, dtype="i4")]),
    Case("unsigned", bitwise, [draw.ints(37, high=256, dtype="u1"), draw.ints(37, dtype="u1")]),
    Case("float_as_integer", bitcast(tf.uint32), [draw.floats(37)]),
    Case("other_sign", bitcast(tf.uint8), [draw.ints(37, low=-9, dtype=np.int8)]),
    Case("other_width", bitcast(tf.uint8), [draw.floats(3)], refused_at_compile="one width"),
)
