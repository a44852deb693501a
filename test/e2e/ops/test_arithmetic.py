import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

UNBUILDABLE = "TensorFlow will not build it"
SPECIAL = np.float32([-np.inf, -1, 0, 2, np.inf, np.nan])
# Every pair of signs, with and without a remainder.
DIVIDENDS = np.int32([[-7], [-6], [0], [6], [7], [2**31 - 1]])
DIVISORS = np.int32([-3, -2, -1, 1, 2, 3])


def each(*names):
    return lambda x, y: [getattr(raw, name)(x=x, y=y) for name in names]


def powers(*exponents):
    return lambda x: [tf.pow(x, exponent) for exponent in exponents]


def clip(x, least, most):
    return raw.ClipByValue(t=x, clip_value_min=least, clip_value_max=most)


def bias_first(x, bias):
    return tf.nn.bias_add(x, bias, "NCHW")


basics = each("Add", "AddV2", "Sub", "Mul", "Maximum", "Minimum", "SquaredDifference")
divisions = each("Div", "FloorDiv", "FloorMod", "TruncateDiv", "TruncateMod", "Mod")
floors = each("FloorDiv", "FloorMod")

test_arithmetic = table_test(
    Case("floats", basics, [draw.floats(3, 37), draw.floats(3, 37)]),
    Case("integers", basics, [draw.ints(37, low=-9), draw.ints(37, low=-9)]),
    Case("special", each("Maximum", "Minimum", "RealDiv", "DivNoNan"), [SPECIAL[:, None], SPECIAL]),
    Case("bytes", each("Mul", "Maximum"), [np.uint8([3, 200, 255]), np.uint8([130])]),
    Case("both_broadcast", tf.subtract, [draw.floats(2, 1, 17), draw.floats(3, 1)]),
    Case("scalar", tf.subtract, [np.float64(2), draw.floats(70, dtype=np.float64)]),
    Case("one_broadcasts_to_none", tf.add, [draw.floats(1, 3), draw.floats(0, 1)]),
    Case("dynamic_against_static", lambda x: x * SPECIAL[1:4], [draw.floats(4, 1)]),
    Case("add_n", lambda *terms: tf.add_n(terms), [draw.floats(2, 17) for _ in range(3)]),
    Case("add_many", lambda x: tf.add_n([tf.cumsum(x * k) for k in range(140)]), [draw.floats(3)]),
    Case("bias", tf.nn.bias_add, [draw.floats(2, 3, 17), draw.floats(17)]),
    Case("bias_first", bias_first, [draw.floats(2, 3, 4, 5), draw.floats(3)]),
    Case("clip", clip, [draw.floats(37), np.float32(-0.5), np.float32(0.25)]),
    Case("clip_each", clip, [draw.ints(37), draw.ints(37, high=4), draw.ints(37, low=5)]),
    Case(
        "incompatible",
        tf.add,
        [draw.floats(3), draw.floats(4)],
        only_dynamic=UNBUILDABLE,
        refused_at_run="sizes 3 and 4 cannot be broadcast",
    ),
    Case(
        "bias_does_not_broadcast",
        tf.nn.bias_add,
        [draw.floats(2, 3), draw.floats(1)],
        only_dynamic=UNBUILDABLE,
        refused_at_run="BiasAdd.*3 and 1",
    ),
)

test_division = table_test(
    Case("integers", divisions, [DIVIDENDS, DIVISORS]),
    Case("longs", divisions, [DIVIDENDS.astype(np.int64) * 2**20, DIVISORS.astype(np.int64)]),
    Case("floats", divisions, [np.float32([[-7.5], [-6], [0], [6], [7.5]]), np.float32(DIVISORS)]),
    Case("unsigned", floors, [np.uint8([[7], [255]]), np.uint8([2, 200, 255])]),
    Case("by_constant", lambda x: floors(x, -4), [DIVIDENDS]),
    Case("least_by_minus_one", floors, [np.int32([-(2**31)]), np.int32([-1])]),
    Case("sizes", lambda x: [floors(tf.size(x), 4), floors(-tf.size(x), 4)], [draw.floats(7)]),
    Case("by_zero", floors, [np.int32([1, 2]), np.int32([1, 0])], refused_at_run="by zero"),
)

test_power = table_test(
    Case("floats", tf.pow, [draw.floats(37, low=0.1, high=3), draw.floats(37, low=-2, high=2)]),
    Case("special", tf.pow, [SPECIAL[:, None], SPECIAL]),
    Case("constants", powers(0.0, 1.0, 2.0, 3.0, -2.0, 0.5, 1.5, 9.0), [SPECIAL]),
    Case("integers", tf.pow, [draw.ints(9, 1, low=-4, high=5), np.int32([0, 1, 2, 7, 15])]),
    Case("integer_constant", powers(5), [draw.ints(9, low=-9)]),
    Case("negative", tf.pow, [np.int32([2]), np.int32([-1])], refused_at_run="negative power"),
)


def sparing_zeros(a, b):
    return [tf.math.xlogy(a, b), tf.math.xdivy(a, b), tf.math.multiply_no_nan(b, a)]


def accumulate(a, b):
    return tf.raw_ops.AccumulateNV2(inputs=[a, b, a], shape=a.shape)


test_formulas = table_test(
    Case("zeros", sparing_zeros, [np.float32([[0], [2]]), np.float32([0, 3, -1, np.inf, np.nan])]),
    Case("accumulate", accumulate, [draw.floats(3, 7), draw.floats(3, 7)]),
    Case("cross", tf.linalg.cross, [draw.floats(7, 3), draw.floats(7, 3)]),
)
