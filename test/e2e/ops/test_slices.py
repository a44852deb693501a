import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BLOCK = draw.floats(4, 6, 17)


def subscripts(*keys):
    return lambda x: [x[key] for key in keys]


def slice_rows(x, begin, size):
    return tf.slice(x, [begin, 1, 0], [size, 2, -1])


def split_rows(x, size):
    return tf.split(x, [1, size, -1])


def updated(x, value):
    return x, tf.raw_ops.TensorStridedSliceUpdate(
        input=x, begin=[1, -1], end=[0, 0], strides=[1, -2], value=value, shrink_axis_mask=1
    )


test_strided_slice = table_test(
    Case("ranges", subscripts(np.s_[1:, :-2, 3:15:4], np.s_[-9:9, 2:3]), [BLOCK]),
    Case("backward", subscripts(np.s_[::-1, 4:0:-2, -2::-3], np.s_[9:-9:-1]), [BLOCK]),
    Case("empty", subscripts(np.s_[3:1], np.s_[:, 9:], np.s_[1:3:-1]), [BLOCK]),
    Case("of_nothing", subscripts(np.s_[::-1, 1:], np.s_[1:]), [draw.floats(0, 3)]),
    Case("positions", subscripts(np.s_[1, :, -1], np.s_[-1, 0, 2]), [BLOCK]),
    Case("ellipsis", subscripts(np.s_[..., None, 2], np.s_[None, 1, ..., 1:3, 0, None]), [BLOCK]),
    Case("fed", lambda x, a, b: [x[a:b], x[:, b:a:-2], x[a]], [BLOCK, np.int32(-3), np.int32(5)]),
    Case("past_the_end", lambda x, a: x[a], [BLOCK, np.int32(4)], refused_at_run="index 4.*size 4"),
    Case("updated", updated, [draw.floats(3, 6, 4), draw.floats(1, 4)]),
)

test_parts = table_test(
    Case("slice", lambda x: tf.slice(x, [1, 0, 5], [2, -1, 9]), [BLOCK]),
    Case("fed_slice", slice_rows, [BLOCK, np.int32(1), np.int32(-1)]),
    Case("empty_slice", slice_rows, [BLOCK, np.int32(4), np.int32(0)]),
    Case("split", lambda x: tf.split(x, 3, -2), [BLOCK]),
    Case("split_by_sizes", lambda x: tf.split(x, [3, -1, 0, 5], 2), [BLOCK]),
    Case("split_by_fed_size", split_rows, [BLOCK, np.int32(2)]),
    Case("unpack", lambda x: tf.unstack(x, 3, -1), [draw.ints(5, 3)]),
    Case("slice_too_long", slice_rows, [BLOCK, np.int32(3), np.int32(2)], refused_at_run="takes 2"),
    Case("part_too_long", split_rows, [BLOCK, np.int32(4)], refused_at_run="takes 4"),
    Case(
        "uneven_split",
        lambda x: tf.split(x, 3),
        [BLOCK],
        only_dynamic="TensorFlow will not build it",
        refused_at_run="size 4 into 3",
    ),
)
