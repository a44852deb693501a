import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BLOCK = draw.floats(3, 5, 17)
PLACES = draw.ints(2, 9, 2, high=3)
SLICES = draw.floats(2, 9, 17)
ELEMENTS = np.int64([[0, 1], [2, 0], [2, 3]])


def merges(x, at, updates):
    kinds = raw.TensorScatterAdd, raw.TensorScatterSub, raw.TensorScatterMin, raw.TensorScatterMax
    return [x, *(kind(tensor=x, indices=at, updates=updates) for kind in kinds)]


def into_zeros(policy=""):
    return lambda at, updates: raw.ScatterNd(
        indices=at, updates=updates, shape=tf.constant([3, 4], at.dtype), bad_indices_policy=policy
    )


def stitch(kind):
    return lambda i, j, x, y: kind(indices=[i, j], data=[x, y])


def dense(validate=True):
    return lambda at, values: raw.SparseToDense(
        sparse_indices=at,
        output_shape=tf.constant([3, 4][: at.shape.rank], at.dtype),
        sparse_values=values,
        default_value=-1.0,
        validate_indices=validate,
    )


invert = tf.math.invert_permutation
update = tf.tensor_scatter_nd_update


def in_rows(x, rows, updates):
    kinds = raw.InplaceUpdate, raw.InplaceAdd, raw.InplaceSub
    return [
        raw.ScatterNdNonAliasingAdd(input=x, indices=rows[:, None] % 3, updates=updates),
        *(kind(x=x * (n + 2), i=rows, v=updates) for n, kind in enumerate(kinds)),
        raw.Empty(shape=[2, 3], dtype=tf.int32, init=True),
    ]


test_scatters = table_test(
    Case("merges", merges, [BLOCK, PLACES, SLICES]),
    Case("last_wins", update, [BLOCK, PLACES, SLICES]),
    Case("no_updates", update, [BLOCK, PLACES[:0], SLICES[:0]]),
    Case("into_zeros", into_zeros(), [draw.ints(19, 2, high=3), draw.ints(19)]),
    Case("bools", into_zeros(), [draw.ints(19, 2, high=3), draw.bools(19)]),
    Case("ignored", into_zeros("IGNORE"), [draw.ints(19, 2, low=-1, high=5), draw.floats(19)]),
    Case("outside", into_zeros(), [ELEMENTS << 32, draw.floats(3)], refused_at_run="out of range"),
    Case(
        "stitch",
        stitch(raw.DynamicStitch),
        [np.int32([[3, 0], [1, 2]]), np.int32(1), draw.floats(2, 2, 5), draw.floats(5)],
    ),
    Case(
        "parallel_stitch",
        stitch(raw.ParallelDynamicStitch),
        [np.int32([2, 0, 1]), draw.ints(0), draw.ints(3), draw.ints(0)],
    ),
    Case("dense", dense(), [ELEMENTS, draw.floats(3)]),
    Case("dense_unordered", dense(False), [np.int32([2, 0, 2]), np.float32(5)]),
    Case("unordered", dense(), [ELEMENTS[[1, 0]], draw.floats(2)], refused_at_run="out of order"),
    Case("inverse", invert, [np.int64([3, 4, 0, 2, 1])]),
    Case("no_permutation", invert, [np.int32([0, 2, 2])], refused_at_run="repeated"),
    Case("in_rows", in_rows, [BLOCK, np.int32([2, -2, 5]), draw.floats(3, 5, 17)]),
)
