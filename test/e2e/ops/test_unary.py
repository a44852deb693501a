import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

ORDINARY = draw.floats(3, 37, low=-4, high=4)
POSITIVE = draw.floats(3, 37, low=0.1, high=9)
SPECIAL = np.float32([-np.inf, -2.5, -1.5, -1, -0.5, -0.0, 0, 0.5, 1.5, 2.5, np.inf, np.nan])
INTEGERS = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]


def each(*functions):
    return lambda x: [function(x) for function in functions]


def casts(*dtypes):
    return lambda x: [tf.cast(x, dtype) for dtype in dtypes]


signs = each(tf.negative, tf.abs, tf.sign, tf.square)
curves = each(tf.exp, tf.math.expm1, tf.sin, tf.cos, tf.math.erf, tf.math.erfc)
roots = each(tf.sqrt, tf.math.rsqrt, tf.math.reciprocal, tf.math.log, tf.math.log1p)
roundings = each(tf.floor, tf.math.ceil, tf.round, tf.math.rint)
classes = each(tf.math.is_nan, tf.math.is_inf, tf.math.is_finite)


def check_numerics(x):
    return raw.CheckNumerics(tensor=x, message="")


test_unary = table_test(
    Case("signs", signs, [SPECIAL]),
    Case("signs_of_integers", signs, [np.int32([-(2**31), -7, 0, 9, 2**31 - 1])]),
    Case("curves", curves, [ORDINARY]),
    Case("curves_of_special", curves, [SPECIAL]),
    Case("roots", roots, [POSITIVE]),
    Case("roots_of_special", roots, [SPECIAL]),
    Case("doubles", each(curves, roots, roundings), [POSITIVE.astype(np.float64)]),
    Case("halves_round_to_even", roundings, [SPECIAL]),
    Case("classes", classes, [SPECIAL]),
    Case("like", lambda x: [raw.ZerosLike(x=x), raw.OnesLike(x=x)], [SPECIAL]),
    Case("finite_passes", check_numerics, [ORDINARY]),
    Case("nan_is_caught", check_numerics, [SPECIAL[1:]], refused_at_run="NaN or infinity"),
)

test_cast = table_test(
    Case("float_to_integers", casts(*INTEGERS), [POSITIVE * 14]),
    Case("toward_zero", casts(np.int8, np.int32, np.int64), [ORDINARY]),
    Case("out_of_range", casts(np.int32, np.int64), [np.float32([np.nan, np.inf, -1e30, 3e9])]),
    Case("top_bit", casts(np.uint64), [np.float64([1, 2.0**63, 1.5 * 2.0**63])]),
    Case("integers_wrap", casts(*INTEGERS), [draw.ints(37, low=-(2**40), high=2**40, dtype=int)]),
    Case("bytes", casts(np.float32, np.int8, np.int64), [draw.ints(37, high=256, dtype=np.uint8)]),
    Case("widths_and_bool", casts(np.float64, bool), [SPECIAL]),
    Case("from_bool", casts(np.float32, np.int32), [draw.bools(37)]),
)
