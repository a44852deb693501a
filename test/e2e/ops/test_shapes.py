import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

UNBUILDABLE = "TensorFlow will not build it"
LENGTH = "the length of a shape is its result's rank"
BLOCK = draw.floats(2, 3, 4)


def measures(x):
    shapes = raw.ShapeN(input=[x, x[0]], out_type=tf.int64)
    return [raw.Shape(input=x), raw.Size(input=x), raw.Rank(input=x), shapes]


def flatten(x):
    return tf.reshape(x, [tf.shape(x)[0], -1])


def to_fed_sizes(x, rows, columns):
    return tf.reshape(x, [rows, columns])


test_shapes = table_test(
    Case("measures", measures, [BLOCK]),
    Case("shape_of_scalar", lambda x: raw.Shape(input=x), [np.float32(1)]),
    Case("inferred", lambda x: tf.reshape(x, [2, -1, 2]), [BLOCK]),
    Case("flatten", flatten, [BLOCK]),
    Case("flatten_nothing", flatten, [draw.floats(0, 3, 4)]),
    Case("to_scalar", lambda x: tf.reshape(x, []), [draw.ints(1, 1)]),
    Case("fed_shape", tf.reshape, [BLOCK, np.int64([4, -1, 3])], only_static=LENGTH),
    Case("fed_wildcard", to_fed_sizes, [BLOCK, np.int32(-1), np.int32(8)]),
    Case("fed_zero", to_fed_sizes, [draw.floats(0, 3, 4), np.int32(0), np.int32(-1)]),
    Case("squeeze", lambda x: tf.squeeze(x, [0, -2]), [draw.floats(1, 3, 1, 1)]),
    Case(
        "squeeze_all", tf.squeeze, [draw.floats(1, 3, 1)], only_static="the rank would be dynamic"
    ),
    Case("expand", lambda x: [tf.expand_dims(x, 1), tf.expand_dims(x, -1)], [BLOCK]),
    Case(
        "indivisible", to_fed_sizes, [BLOCK, np.int32(5), np.int32(-1)], refused_at_run="24 and 20"
    ),
    Case(
        "size_overflows",
        to_fed_sizes,
        [BLOCK, *np.int64([2**62 + 6, 4])],
        refused_at_run="too large",
    ),
    Case("two_wildcards", to_fed_sizes, [BLOCK, *np.int32([-1, -1])], refused_at_run="only one"),
    Case(
        "squeeze_wide",
        lambda x: tf.squeeze(x, 1),
        [BLOCK],
        only_dynamic=UNBUILDABLE,
        refused_at_run="size is 3",
    ),
    Case(
        "squeeze_open",
        tf.squeeze,
        [BLOCK],
        only_dynamic="it has a rank",
        refused_at_compile="--input",
    ),
)

# In a table of its own, so that its artifact has nothing else to do.
test_without_kernels = table_test(Case("only_a_reshape", lambda x: tf.expand_dims(x, 0), [BLOCK]))
