import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BLOCK = draw.floats(3, 5, 17)
IMAGES = draw.floats(2, 4, 6, 12)


def reverse_sequence(x, lengths):
    return tf.reverse_sequence(x, lengths, seq_axis=2, batch_axis=0)


def blocks(x, layout="NHWC"):
    return [op(x, 2, data_format=layout) for op in (tf.nn.depth_to_space, tf.nn.space_to_depth)]


def blocks_moved(x):
    return [tf.transpose(y, [0, 3, 1, 2]) for y in blocks(tf.transpose(x, [0, 2, 3, 1]))]


def atrous(x):
    """With dynamic shapes, TensorFlow computes the margins in the graph."""
    margins, crops = tf.required_space_to_batch_paddings(tf.shape(x)[1:3], [3, 4])
    return tf.batch_to_space(tf.space_to_batch(x, [3, 4], margins) + 1, [3, 4], crops)


def first_versions(x, flags):
    raw = tf.raw_ops
    return [
        raw.Reverse(tensor=x, dims=flags),
        raw.SpaceToBatch(input=x, paddings=[[1, 0], [0, 2]], block_size=2),
        raw.BatchToSpace(input=x, crops=[[1, 0], [0, 2]], block_size=2),
    ]


test_permutations = table_test(
    Case("transpose", lambda x: [tf.transpose(x, [2, 0, 1]), tf.transpose(x, [1, 0, 2])], [BLOCK]),
    Case("transpose_bytes", lambda x: tf.transpose(x, [1, 0]), [draw.ints(19, 70, dtype=np.int8)]),
    Case("reverse", lambda x: tf.reverse(x, [0, -1]), [BLOCK]),
    Case("reverse_sequence", reverse_sequence, [BLOCK, np.int64([0, 17, 6])]),
    Case("blocks", blocks, [IMAGES]),
    Case("pixel_shuffle", lambda x: tf.nn.depth_to_space(x, 3), [draw.floats(1, 4, 7, 9)]),
    Case("channels_first", lambda x: blocks(x, "NCHW"), [IMAGES], reference=blocks_moved),
    Case("to_batch", lambda x: tf.space_to_batch(x, [2, 3], [[1, 1], [0, 3]]), [IMAGES]),
    Case("to_space", lambda x: tf.batch_to_space(x, [3], [[2, 1]]), [draw.floats(6, 5, 3)]),
    Case("atrous", atrous, [IMAGES]),
    Case("too_long", reverse_sequence, [BLOCK, np.int32([0, 18, 6])], refused_at_run="a length"),
    Case(
        "partial_block",
        lambda x: tf.nn.space_to_depth(x, 4),
        [IMAGES],
        only_dynamic="TensorFlow will not build it",
        refused_at_run="6 must be a multiple of 4",
    ),
    Case("first_versions", first_versions, [draw.floats(4, 3, 4, 2), np.bool_([1, 0, 1, 0])]),
)

test_roll = table_test(
    Case("fixed_shifts", lambda x: tf.roll(x, [-7, 40], [0, -1]), [draw.floats(3, 2, 37)]),
    Case(
        "axis_twice",
        lambda x, by: tf.roll(x, tf.reshape(by, [2]), [1, 1]),
        [draw.ints(3, 19), np.int64([5, -30])],
    ),
)
