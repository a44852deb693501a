import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops
BFLOAT16 = tf.bfloat16.as_numpy_dtype
WEIGHTS = draw.floats(20, 9)

# Both signs of every exponent, with the least and greatest fractions.
PATTERNS = np.add.outer(np.arange(0, 1 << 16, 1 << 7), [0, 1, 127]).astype(np.uint16)
# Ties and their neighbours for both types, at each exponent near float16's and at float32's ends.
EXPONENTS = np.r_[0, 1, 100:145, 254, 256 + 102, 256 + 127] << 23
FRACTIONS = [0, 1, 0xFFF, 0x1000, 0x1001, 0x3000, 0x8000, 0x18000, 0x400000, 0x7FEFFF, 0x7FF000]
NEAR_TIES = np.add.outer(EXPONENTS, FRACTIONS).astype(np.uint32).view(np.float32)
SPECIALS = np.array([np.nan, np.inf, -np.inf, -0.0, 1, 6e-8, 65504])


def as_bits(x):
    return tf.bitcast(x, tf.uint16)


def widened(bits):
    """NaNs are left out, since their payloads may differ."""
    halves = [tf.bitcast(bits, dtype) for dtype in (tf.float16, tf.bfloat16)]
    floats = [tf.cast(half, tf.float32) for half in halves]
    exact = [tf.where(tf.math.is_nan(x), 7, tf.bitcast(x, tf.int32)) for x in floats]
    return exact + [as_bits(half[::-1]) for half in halves]


def narrowed(x):
    return [
        as_bits(raw.Cast(x=x, DstT=dtype, Truncate=truncate))
        for dtype in (tf.float16, tf.bfloat16)
        for truncate in (False, True)
    ]


def casts(x):
    return [tf.cast(x, dtype) for dtype in (tf.float16, tf.bfloat16, tf.float64, tf.complex64)]


def truncated(x):
    return tf.bitcast(raw.Cast(x=x, DstT=tf.float32, Truncate=True), tf.int32), narrowed(x)


def each_op_rounds(a, b):
    return as_bits((a + b) * b - a), as_bits(a / b), a + b == a, tf.cast(a * 100, tf.int32)


def layer(x):
    weights = tf.constant(WEIGHTS.astype(x.dtype.as_numpy_dtype))
    y = tf.nn.relu(tf.matmul(x, weights) + weights[0]) ** 2 + tf.ones([1, 9], x.dtype)
    return y, tf.nn.softmax(x), tf.reduce_max(y, 1), tf.gather(x, [1, 0]), tf.argmax(x, 1)


def empty_segments(x):
    return tf.math.unsorted_segment_max(x, [0, 2], 3)


def stays_float32(x):
    ones = tf.ones([3])
    normalized = raw.FusedBatchNormV3(x=x, scale=ones, offset=ones, mean=[], variance=[])
    resized = raw.ResizeBilinear(images=x, size=[3, 5])
    return normalized[:3], resized, raw.ResizeNearestNeighbor(images=x, size=[3, 5])


def carried(x, flag):
    totals = tf.scan(lambda total, row: total / 3 + row, x)
    return as_bits(totals), tf.cond(flag, lambda: x * x, lambda: x)


test_halves = table_test(
    Case("widened", widened, [PATTERNS]),
    Case("narrowed", narrowed, [NEAR_TIES]),
    Case("truncated", truncated, [draw.floats(37, dtype="f8")]),
    Case("special_float32", casts, [SPECIALS.astype("f4")]),
    Case("special_float16", casts, [SPECIALS.astype("f2")]),
    Case("from_integers", casts, [draw.ints(37, low=-70000, high=70000)]),
    Case("float16_rounds", each_op_rounds, list(draw.floats(2, 37, dtype="f2"))),
    Case("bfloat16_rounds", each_op_rounds, list(draw.floats(2, 37).astype(BFLOAT16))),
    Case("float16_layer", layer, [draw.floats(3, 20, dtype="f2")]),
    Case("empty_segments", empty_segments, [draw.floats(2, dtype="f2")]),
    Case("stays_float32", stays_float32, [draw.floats(2, 2, 4, 3, dtype="f2")]),
    Case("loop", carried, [draw.floats(4, 5).astype(BFLOAT16), np.array(True)]),
    Case("old_loop", control_flow_v1()(carried), [draw.floats(4, 5, dtype="f2"), np.array(False)]),
)
