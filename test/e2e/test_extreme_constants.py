"""Infinite, NaN and huge constants, which no rewrite may move past a sum."""

import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
ROWS = draw.floats(5, 7)
IMAGES = draw.floats(1, 12, 12, 16)
MATRIX = draw.floats(7, 16)
FILTER = draw.floats(3, 3, 16, 16)
TAPS = draw.floats(3, 3, 16, 1)
SCALE, BIAS = draw.floats(2, 16)
EXTREMES = (np.inf, -np.inf, np.nan)


def spoiled(constant, value):
    result = constant.copy()
    result.flat[3] = value
    return result


def convolve(x, weights=FILTER):
    return tf.nn.conv2d(x, weights, 1, "SAME")


def depthwise(x, taps=TAPS):
    return tf.nn.depthwise_conv2d(x, taps, [1] * 4, "SAME")


def scaled(layer):
    return lambda x: [(layer(x) + BIAS) * spoiled(SCALE, value) for value in EXTREMES]


def shifted(layer):
    return lambda x: [(layer(x) + spoiled(BIAS, value)) * SCALE for value in EXTREMES]


def holding(layer, weights):
    return lambda x: [layer(x, spoiled(weights, value)) for value in EXTREMES]


def masked_softmax(x):
    return tf.nn.softmax((x @ MATRIX + spoiled(BIAS, -np.inf)) * 0.5)


def without_variance(x):
    factor = SCALE * tf.math.rsqrt(spoiled(np.abs(BIAS), 0))
    return (convolve(x) - BIAS) * factor


test_extremes = table_test(
    Case("scaled_product", scaled(lambda x: x @ MATRIX), [ROWS]),
    Case("scaled_convolution", scaled(convolve), [IMAGES]),
    Case("scaled_depthwise", scaled(depthwise), [IMAGES]),
    Case("scaled_doubles", lambda x: x @ np.float64(MATRIX) * np.inf, [np.float64(ROWS)]),
    Case("computed_scale", without_variance, [IMAGES]),
    Case("scale_overflows_weights", lambda x: x @ (MATRIX * 1e3) * 1e37, [ROWS * 1e-6]),
    Case("scales_overflow_together", lambda x: x @ MATRIX * 1e9 * 2e9 * 3e9 * 4e9 * 5e9, [ROWS]),
    Case("scales_cancel_too_late", lambda x: x @ MATRIX * 1e30 * 1e-30, [ROWS * 1e20]),
    Case("tiny_scale", lambda x: x @ (MATRIX * 1e-3) * 1e-37, [ROWS * 1e37]),
    Case("shifted_product", shifted(lambda x: x @ MATRIX), [ROWS]),
    Case("shifted_convolution", shifted(convolve), [IMAGES]),
    Case("in_matrix", holding(lambda x, weights: x @ weights * SCALE, MATRIX), [ROWS]),
    Case("in_filter", holding(convolve, FILTER), [IMAGES]),
    Case("in_taps", holding(depthwise, TAPS), [IMAGES]),
    Case("divisors", lambda x: [x @ MATRIX / by for by in (0.0, np.inf, 3e38, 2e-38)], [ROWS]),
    Case("masked_softmax", masked_softmax, [ROWS]),
    Case("times_zero", lambda x: x @ MATRIX * 0.0, [spoiled(ROWS, np.inf)]),
)
