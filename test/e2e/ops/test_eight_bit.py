"""The ops that TensorFlow 1's quantize_nodes writes. Their codes must be equal."""

import numpy as np
import tensorflow as tf

from harness.table import Case, table_test

raw = tf.raw_ops
random = np.random.default_rng(0)

PLAIN = {tf.quint8: tf.uint8, tf.qint32: tf.int32}
FIRST, SECOND = np.float32([-1.3, 7.9]), np.float32([-0.41, 0.37])
POSITIVE = np.float32([0.7, 2.2])


def codes(*shape):
    return random.integers(0, 256, shape, np.uint8)


def plain(*results):
    """Each result is codes and their range."""
    return [[tf.bitcast(q, PLAIN[q.dtype]), low, high] for q, low, high in results]


def quint8(x):
    return tf.bitcast(x, tf.quint8)


def narrowed(wide):
    low, high = raw.RequantizationRange(input=wide[0], input_min=wide[1], input_max=wide[2])
    return raw.Requantize(
        input=wide[0],
        input_min=wide[1],
        input_max=wide[2],
        requested_output_min=low,
        requested_output_max=high,
        out_type=tf.quint8,
    )


def of_two(op, *names, **attributes):
    """`names` are those of the op's six inputs."""

    def function(x, y, first, second):
        values = quint8(x), quint8(y), first[0], first[1], second[0], second[1]
        wide = op(**dict(zip(names, values, strict=True)), **attributes)
        return plain(wide, narrowed(wide))

    return function


def convolution(stride, padding):
    names = "input", "filter", "min_input", "max_input", "min_filter", "max_filter"
    return of_two(raw.QuantizedConv2D, *names, strides=[1, stride, stride, 1], padding=padding)


def with_weights(x, first):
    return convolution(1, "SAME")(x, WEIGHTS, first, SECOND)


def product(**transposes):
    return of_two(raw.QuantizedMatMul, "a", "b", "min_a", "max_a", "min_b", "max_b", **transposes)


def in_same_range(x, bounds):
    q, low, high = quint8(x), bounds[0], bounds[1]
    features = {"features": q, "min_features": low, "max_features": high}
    pool = {"input": q, "min_input": low, "max_input": high, "padding": "SAME"}
    pool |= {"ksize": [1, 3, 2, 1], "strides": [1, 2, 1, 1]}
    image = {"images": q, "size": [11, 13], "min": low, "max": high}
    return plain(
        raw.QuantizedRelu(**features),
        raw.QuantizedRelu6(**features),
        raw.QuantizedAvgPool(**pool),
        raw.QuantizedMaxPool(**pool),
        raw.QuantizedReshape(tensor=q, shape=[-1, 5], input_min=low, input_max=high),
        raw.QuantizedResizeBilinear(**image),
        raw.QuantizedResizeBilinear(**image, align_corners=True),
    )


def concatenated(x, y, first, second):
    values, (lows, highs) = [quint8(x), quint8(y)], tf.unstack(tf.stack([first, second], 1), 2)
    lows, highs = tf.unstack(lows, 2), tf.unstack(highs, 2)
    return plain(
        raw.QuantizedConcat(concat_dim=1, values=values, input_mins=lows, input_maxes=highs)
    )


WEIGHTS = codes(3, 3, 5, 7)
PAIR = "x", "y", "min_x", "max_x", "min_y", "max_y"
BIAS = "input", "bias", "min_input", "max_input", "min_bias", "max_bias"
add, multiply = of_two(raw.QuantizedAdd, *PAIR), of_two(raw.QuantizedMul, *PAIR)

test_eight_bit = table_test(
    Case("convolution", convolution(2, "SAME"), [codes(2, 9, 8, 5), WEIGHTS, FIRST, SECOND]),
    Case("weights", with_weights, [codes(1, 6, 7, 5), FIRST]),
    Case("no_zero", with_weights, [codes(1, 6, 7, 5), POSITIVE]),
    Case("valid_skip", convolution(4, "VALID"), [codes(1, 10, 13, 5), WEIGHTS, FIRST, SECOND]),
    Case("same_skip", convolution(5, "SAME"), [codes(1, 10, 14, 5), WEIGHTS, FIRST, SECOND]),
    Case("product", product(), [codes(4, 9), codes(9, 6), FIRST, SECOND]),
    Case(
        "transposed",
        product(transpose_a=True, transpose_b=True),
        [codes(9, 4), codes(6, 9), POSITIVE, SECOND],
    ),
    Case(
        "bias",
        of_two(raw.QuantizedBiasAdd, *BIAS, out_type=tf.qint32),
        [codes(3, 40, 7), codes(7), FIRST, SECOND],
    ),
    Case("add", add, [codes(30, 7), codes(7), FIRST, SECOND]),
    Case("add_scalar", add, [codes(30), codes(), POSITIVE, SECOND]),
    Case("multiply", multiply, [codes(30, 7), codes(30, 7), FIRST, SECOND]),
    Case("same_range", in_same_range, [codes(2, 7, 6, 5), FIRST]),
    Case("concatenated", concatenated, [codes(9, 20), codes(9, 30), FIRST, SECOND]),
)
