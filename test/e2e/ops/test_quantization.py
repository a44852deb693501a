import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

VALUES = draw.floats(37, 5, low=-7, high=7)
by_attributes = tf.quantization.fake_quant_with_min_max_args
by_inputs = tf.quantization.fake_quant_with_min_max_vars
by_channel = tf.quantization.fake_quant_with_min_max_vars_per_channel

test_quantization = table_test(
    Case("attributes", lambda x: [by_attributes(x), by_attributes(x, -1, 5, 3, True)], [VALUES]),
    Case("inputs", by_inputs, [VALUES, np.float32(-1), np.float32(1)]),
    Case(
        "channels",
        lambda x, least, most: by_channel(x, least, most, num_bits=4),
        [VALUES, np.float32([-3, 1, -6, 0, 0]), np.float32([4, 5, -2, 6, 0])],
    ),
)
