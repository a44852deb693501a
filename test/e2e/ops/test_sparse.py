import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

PLACES = np.int64([[3, 1], [0, 2], [3, 0], [1, 3], [0, 0]])
VALUES = draw.floats(5)
SHAPE = np.int64([6, 4])


def fill(at, values, shape):
    return list(
        raw.SparseFillEmptyRows(indices=at, values=values, dense_shape=shape, default_value=7.0)
    )


def reshape(*sizes):
    def reshaped(at, shape):
        shape = tf.ensure_shape(shape, [2])
        return list(raw.SparseReshape(input_indices=at, input_shape=shape, new_shape=sizes))

    return reshaped


test_sparse = table_test(
    Case("fill", fill, [PLACES, VALUES, SHAPE]),
    Case("all_empty", fill, [PLACES[:0], VALUES[:0], SHAPE]),
    Case("no_rows", fill, [PLACES[:0], VALUES[:0], SHAPE * 0]),
    Case("bad_row", fill, [PLACES, VALUES, SHAPE // 2], refused_at_run="row is out of range"),
    Case("reshape", reshape(2, -1, 3), [PLACES, SHAPE]),
    Case("reshape_nothing", reshape(-1, 2), [PLACES[:0], SHAPE * 0]),
    Case("indivisible", reshape(5, -1), [PLACES, SHAPE], refused_at_run="numbers of elements"),
)
