import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.compiler.xla import xla_data_pb2

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()

DOT = xla_data_pb2.DotDimensionNumbers(
    lhs_contracting_dimensions=[3, 0],
    rhs_contracting_dimensions=[1, 2],
    lhs_batch_dimensions=[1],
    rhs_batch_dimensions=[3],
)
CONVOLUTION = xla_data_pb2.ConvolutionDimensionNumbers(
    input_batch_dimension=0,
    input_feature_dimension=1,
    input_spatial_dimensions=[2, 3],
    kernel_spatial_dimensions=[0, 1],
    kernel_input_feature_dimension=3,
    kernel_output_feature_dimension=2,
    output_batch_dimension=1,
    output_spatial_dimensions=[2, 3],
    output_feature_dimension=0,
)


def dot(**options):
    return lambda a, b: xla.dot_general(a, b, DOT, **options)


def convolution(groups, **options):
    geometry = [2, 1], [[1, 2], [-1, 3]], [1, 2], [2, 1]
    return lambda x, kernel: xla.conv(x, kernel, *geometry, CONVOLUTION, groups, **options)


def case(name, function, inputs):
    """Only XLA runs these ops."""
    return Case(name, function, inputs, reference=tf.function(function, jit_compile=True))


def codes(*shape):
    return draw.ints(*shape, low=-128, high=128, dtype=np.int8)


WIDE = {"preferred_element_type": np.int32, "use_v2": True}

test_xla = table_test(
    case("dot", dot(), [draw.floats(2, 3, 4, 5), draw.floats(7, 5, 2, 3)]),
    case("quantized_dot", dot(**WIDE), [codes(2, 3, 4, 5), codes(7, 5, 2, 3)]),
    case("grouped", convolution(2), [draw.floats(2, 4, 7, 5), draw.floats(2, 3, 6, 2)]),
    case("quantized", convolution(1, **WIDE), [codes(1, 3, 7, 5), codes(2, 3, 4, 3)]),
)
