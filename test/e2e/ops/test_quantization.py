import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import allow_old_ops
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

VALUES = draw.floats(37, 5, low=-7, high=7)
by_attributes = tf.quantization.fake_quant_with_min_max_args
by_inputs = tf.quantization.fake_quant_with_min_max_vars
by_channel = tf.quantization.fake_quant_with_min_max_vars_per_channel


def gradients(dy, x, least, most):
    given = {"gradients": dy, "inputs": x}
    return [
        raw.FakeQuantWithMinMaxArgsGradient(**given, min=-2, num_bits=3),
        *raw.FakeQuantWithMinMaxVarsGradient(**given, min=least[0], max=most[0], narrow_range=True),
        *raw.FakeQuantWithMinMaxVarsPerChannelGradient(**given, min=least, max=most),
        *raw.QuantizeAndDequantizeV4Grad(
            gradients=dy, input=x, input_min=least, input_max=most, axis=1
        ),
    ]


def there_and_back(x, least, most):
    one = {"input": x, "input_min": least[0], "input_max": most[0]}
    each = {"input": x, "input_min": least, "input_max": most, "axis": 1}
    return [
        raw.QuantizeAndDequantizeV2(**one),
        raw.QuantizeAndDequantizeV2(**one, signed_input=False, range_given=True, num_bits=3),
        raw.QuantizeAndDequantizeV3(**each, num_bits=5, narrow_range=True),
        raw.QuantizeAndDequantizeV4(**each, round_mode="HALF_UP", num_bits=4),
    ]


PLAIN = {tf.quint8: tf.uint8, tf.qint8: tf.int8, tf.quint16: tf.uint16, tf.qint16: tf.int16}


def quantized(*forms):
    def codes_and_levels(x, least, most):
        for dtype, mode, options in forms:
            bounds = (least, most) if "axis" in options else (least[0], most[0])
            codes, *used = tf.quantization.quantize(x, *bounds, dtype, mode, **options)
            shared = {key: value for key, value in options.items() if key != "round_mode"}
            levels = tf.quantization.dequantize(codes, *used, mode, **shared)
            yield [tf.bitcast(codes, PLAIN[dtype]), *used, levels]

    return lambda *inputs: list(codes_and_levels(*inputs))


def quantized_weights(x):
    codes = np.arange(20).reshape(5, 4) * 13
    return [
        x @ tf.quantization.dequantize(tf.constant(stored, dtype), -0.7, 1.1, mode)
        for stored, dtype, mode in (
            (codes, tf.quint8, "MIN_FIRST"),
            ((codes - 128) << 23, tf.qint32, "SCALED"),
        )
    ]


BOUNDS = np.float32([-3, 1, -6, 0, 0]), np.float32([4, 5, -2, 6, 0])


def oldest(x):
    allow_old_ops()
    attribute = tf.compat.v1.AttrValue
    given = {"range_given": attribute(b=True), "input_max": attribute(f=3)}
    return [x.graph.create_op("QuantizeAndDequantize", [x], attrs=a).outputs for a in ({}, given)]


test_quantization = table_test(
    Case("attributes", lambda x: [by_attributes(x), by_attributes(x, -1, 5, 3, True)], [VALUES]),
    Case("inputs", by_inputs, [VALUES, np.float32(-1), np.float32(1)]),
    Case(
        "channels",
        lambda x, least, most: by_channel(x, least, most, num_bits=4),
        [VALUES, np.float32([-3, 1, -6, 0, 0]), np.float32([4, 5, -2, 6, 0])],
    ),
    Case("gradients", gradients, [draw.floats(37, 5), VALUES, *BOUNDS]),
    Case("there_and_back", there_and_back, [VALUES, *BOUNDS]),
    Case(
        "offset",
        quantized(
            (tf.quint8, "MIN_COMBINED", {"axis": 1}),
            (tf.qint8, "MIN_COMBINED", {}),
            (tf.qint8, "MIN_FIRST", {}),
        ),
        [VALUES, *BOUNDS],
    ),
    Case(
        "scaled",
        quantized(
            (tf.quint16, "SCALED", {}),
            (tf.qint16, "SCALED", {"axis": 1}),
            (tf.qint8, "SCALED", {"narrow_range": True, "round_mode": "HALF_TO_EVEN"}),
        ),
        [VALUES[:9], *BOUNDS],
    ),
    Case("quantized_weights", quantized_weights, [VALUES]),
    Case("oldest", oldest, [VALUES]),
)
