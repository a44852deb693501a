import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BLOCK = draw.floats(3, 5, 17)
TABLE = draw.floats(10, 70)


def gather(axis, batch_dims=0):
    return lambda x, at: raw.GatherV2(params=x, indices=at, axis=axis, batch_dims=batch_dims)


def gather_nd(depth):
    return lambda x, at: tf.gather_nd(x, tf.reshape(at, [2, -1, depth]))


test_gathers = table_test(
    Case("embedding", lambda at: tf.gather(TABLE, at), [draw.ints(2, 7)]),
    Case("first_version", lambda x, at: raw.Gather(params=x, indices=at), [BLOCK, np.int32(2)]),
    Case("last_axis", gather(-1), [BLOCK, draw.ints(2, 19, high=17, dtype=np.int64)]),
    Case("nothing", gather(1), [BLOCK, draw.ints(0)]),
    Case("batched", gather(2, 1), [BLOCK, draw.ints(3, 4, high=17)]),
    Case("batched_from_end", gather(1, -1), [draw.bools(3, 5), draw.ints(3, 4, high=5)]),
    Case("of_shape", lambda x: tf.zeros(tf.gather(tf.shape(x), [2, 0])), [BLOCK]),
    Case("elements", gather_nd(3), [BLOCK, draw.ints(24, high=3)]),
    Case("rows", gather_nd(2), [BLOCK, draw.ints(12, high=3, dtype=np.int64)]),
    Case("too_large", gather(0), [BLOCK, np.int32([0, 2**30])], refused_at_run="out of range"),
    Case("past_32_bits", gather(0), [BLOCK, np.int64([2**32 + 1])], refused_at_run="out of range"),
    Case("negative", gather_nd(1), [BLOCK, np.int32([0, -1])], refused_at_run="out of range"),
)
