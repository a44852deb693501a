import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def bitwise(a, b):
    kinds = raw.BitwiseAnd, raw.BitwiseOr, raw.BitwiseXor, raw.LeftShift, raw.RightShift
    return [raw.Invert(x=a), *(kind(x=a, y=b) for kind in kinds)]


def bitcasts(*dtypes):
    return lambda x: [tf.bitcast(x, dtype) for dtype in dtypes]


test_bits = table_test(
    Case("signed", bitwise, [draw.ints(3, 1, low=-999, high=999), np.arange(-3, 40, dtype="i4")]),
    Case("unsigned", bitwise, [draw.ints(37, high=256, dtype="u1"), draw.ints(37, dtype="u1")]),
    Case("float_as_integer", bitcasts(tf.uint32), [draw.floats(37)]),
    Case("other_sign", bitcasts(tf.uint8), [draw.ints(37, low=-9, dtype=np.int8)]),
    Case("narrower", bitcasts(tf.uint8, tf.int16, tf.int32), [draw.floats(3, 5, dtype="f8")]),
    Case("wider", bitcasts(tf.int32), [draw.ints(9, 4, low=-128, high=128, dtype="i1")]),
    Case("from_complex", bitcasts(tf.int64, tf.float32, tf.uint16), [draw.complexes(3, 5)]),
    Case("to_complex", bitcasts(tf.complex64), [draw.floats(5, 2)]),
)
