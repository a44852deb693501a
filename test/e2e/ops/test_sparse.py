import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

PLACES = np.int64([[3, 1], [0, 2], [3, 0], [1, 3], [0, 0]])
VALUES = draw.floats(5)
SHAPE = np.int64([6, 4])
MANY = np.stack(np.nonzero(draw.bools(30, 20)), 1)
SHUFFLED = np.random.default_rng(0).permutation(MANY)


def fill(at, values, shape):
    return list(
        raw.SparseFillEmptyRows(indices=at, values=values, dense_shape=shape, default_value=7.0)
    )


def reshape(*sizes):
    def reshaped(at, shape):
        shape = tf.ensure_shape(shape, [2])
        return list(raw.SparseReshape(input_indices=at, input_shape=shape, new_shape=sizes))

    return reshaped


def fill_gradient(places, dy):
    return list(raw.SparseFillEmptyRowsGrad(reverse_index_map=places, grad_values=dy))


def sparse(function):
    """Gives the function a sparse matrix as its three tensors."""
    return lambda at, values, shape, *rest: function(
        (tf.ensure_shape(at, [None, 2]), values, shape), *rest
    )


def named(prefix, x):
    return dict(zip((f"{prefix}indices", f"{prefix}values", f"{prefix}shape"), x, strict=True))


def moved(x):
    return [
        *raw.SparseReorder(**named("input_", x)),
        *raw.SparseSlice(**named("", x), start=[1, 1], size=[9, 2]),
        *raw.SparseConcat(
            indices=[x[0]] * 2, values=[x[1], -x[1]], shapes=[x[2]] * 2, concat_dim=-1
        ),
    ]


def with_dense(x, y):
    return [
        raw.SparseTensorDenseAdd(**named("a_", x), b=y),
        raw.SparseTensorDenseMatMul(**named("a_", x), b=y, adjoint_a=True),
        raw.SparseTensorDenseMatMul(**named("a_", x), b=y, adjoint_b=True),
        raw.SparseDenseCwiseAdd(**named("sp_", x), dense=y),
        raw.SparseDenseCwiseMul(**named("sp_", x), dense=y[0]),
        raw.SparseDenseCwiseDiv(**named("sp_", x), dense=y[:, :1]),
        raw.SparseMatMul(a=y, b=y, transpose_a=True, a_is_sparse=True),
    ]


def reduced(x):
    given = named("input_", x)
    return [
        raw.SparseReduceSum(**given, reduction_axes=[0, 1]),
        raw.SparseReduceMax(**given, reduction_axes=[-1], keep_dims=True),
        *raw.SparseReduceSumSparse(**given, reduction_axes=[0], keep_dims=True),
        *raw.SparseReduceMaxSparse(**given, reduction_axes=[1]),
        raw.SparseSoftmax(**named("sp_", x)),
    ]


def united(x, at, values):
    given = named("a_", x) | named("b_", (tf.ensure_shape(at, [None, 2]), values, x[2]))
    return [
        *raw.SparseAdd(**given, thresh=2),
        *raw.SparseSparseMaximum(**given),
        *raw.SparseSparseMinimum(**given),
    ]


def sets(a, b):
    return [
        list(raw.DenseToDenseSetOperation(set1=a, set2=b, set_operation=operation))
        for operation in ("a-b", "b-a", "intersection", "union")
    ]


MATRIX = PLACES, VALUES, SHAPE
ORDERED = np.int64([[0, 0], [0, 2], [1, 3], [3, 0]]), np.int32([1, -4, 3, 5]), SHAPE


test_sparse = table_test(
    Case("fill", fill, [PLACES, VALUES, SHAPE]),
    Case("all_empty", fill, [PLACES[:0], VALUES[:0], SHAPE]),
    Case("no_rows", fill, [PLACES[:0], VALUES[:0], SHAPE * 0]),
    Case("bad_row", fill, [PLACES, VALUES, SHAPE // 2], refused_at_run="row is out of range"),
    Case("reshape", reshape(2, -1, 3), [PLACES, SHAPE]),
    Case("vast_reshape", reshape(-1, 3), [PLACES << 18, SHAPE << 18]),
    Case("reshape_nothing", reshape(-1, 2), [PLACES[:0], SHAPE * 0]),
    Case("indivisible", reshape(5, -1), [PLACES, SHAPE], refused_at_run="numbers of elements"),
    Case("fill_gradient", fill_gradient, [np.int64([4, 0, 2]), draw.floats(6)]),
    Case("moved", sparse(moved), MATRIX),
    Case("vast", sparse(moved), [PLACES << [0, 33], VALUES, SHAPE << [0, 33]]),
    Case("with_dense", sparse(with_dense), [*MATRIX, draw.floats(6, 4, low=0.5)]),
    Case("reduced", sparse(reduced), MATRIX),
    *(
        Case(name, sparse(moved), [at, draw.floats(len(at)), SHAPE * 5])
        for name, at in {"in_order": MANY, "shuffled": SHUFFLED, "reversed": MANY[::-1]}.items()
    ),
    Case("none_moved", sparse(moved), [PLACES[:0], VALUES[:0], SHAPE]),
    Case(
        "united",
        sparse(united),
        [*ORDERED, np.int64([[0, 2], [2, 2], [3, 0]]), np.int32([3, -1, 2])],
    ),
    Case("sets", sets, [draw.ints(2, 3, 5, high=6), draw.ints(2, 3, 3, high=6)]),
)
