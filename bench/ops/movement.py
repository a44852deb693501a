"""Ops that move, pick, scatter or order elements."""

import numpy as np
import tensorflow as tf

from bench.ops.table import Op, bools, distinct, floats, ints, longs, octets
from harness.compare import Array

SIDES = 64, 1000
ROWS = 30, 2000
LONG = 10_000, 1_000_000
INDICES = 1000, 50_000
KEYS = 3000, 300_000


def sparse_matrix(rows: int) -> list[Array]:
    """The indices and values of a square matrix with 20 elements in a row, on average."""
    places = np.unique(longs(20 * rows, high=rows * rows))
    return [np.stack(np.divmod(places, rows), 1), floats(len(places))]


def sparse_softmax(indices: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    return tf.sparse.softmax(tf.SparseTensor(indices, values, [1 << 20] * 2)).values


def sparse_times_dense(indices: tf.Tensor, values: tf.Tensor, dense: tf.Tensor) -> tf.Tensor:
    sparse = tf.SparseTensor(indices, values, [dense.shape[0]] * 2)
    return tf.sparse.sparse_dense_matmul(sparse, dense)


OPS = [
    Op("transpose", tf.transpose, lambda n: [floats(2 * n, n)], SIDES),
    Op("transpose bytes", tf.transpose, lambda n: [octets(2 * n, n)], SIDES),
    *(
        Op(name, lambda x, order=order: tf.transpose(x, order), inputs, sizes)
        for name, order, inputs, sizes in (
            ("to NCHW, 3", [0, 3, 1, 2], lambda n: [floats(1, n, n, 3)], SIDES),
            ("to NCHW, 64", [0, 3, 1, 2], lambda n: [floats(1, n, n, 64)], (14, 224)),
            ("to NHWC, 3", [0, 2, 3, 1], lambda n: [floats(1, 3, n, n)], SIDES),
            ("to NHWC, 64", [0, 2, 3, 1], lambda n: [floats(1, 64, n, n)], (14, 224)),
            ("split heads", [0, 2, 1, 3], lambda n: [floats(2, n, 12, 64)], SIDES),
        )
    ),
    Op("concat", lambda *x: tf.concat(x, 1), lambda n: [floats(n, 500), floats(n, 300)], ROWS),
    Op("concat 3 and 1", lambda *x: tf.concat(x, 1), lambda n: [floats(n, 3), floats(n, 1)], LONG),
    Op("stack 3", lambda *x: tf.stack(x, 1), lambda n: [floats(n), floats(n), floats(n)], LONG),
    Op("unstack 4", lambda x: tf.unstack(x, axis=1), lambda n: [floats(n, 4)], LONG),
    Op("slice", lambda x: x[1:, 3:-3], lambda n: [floats(n, 1000)], ROWS),
    Op("every other pixel", lambda x: x[::2, ::2], lambda n: [floats(n, n, 3)], SIDES),
    Op("reverse channels", lambda x: x[..., ::-1], lambda n: [floats(n, n, 3)], SIDES),
    Op("flip bytes", lambda x: tf.reverse(x, [1]), lambda n: [octets(n, n, 3)], SIDES),
    Op("reverse rows", lambda x: tf.reverse(x, [1]), lambda n: [floats(n, 1000)], ROWS),
    Op("roll", lambda x: tf.roll(x, 37, 1), lambda n: [floats(n, 1000)], ROWS),
    *(
        Op(
            f"pad {mode.lower()}",
            lambda x, mode=mode: tf.pad(x, [[3, 3], [3, 3], [0, 0]], mode),
            lambda n: [floats(n, n, 3)],
            SIDES,
        )
        for mode in ("CONSTANT", "REFLECT")
    ),
    Op("tile", lambda x: tf.tile(x, [4, 10]), lambda n: [floats(n, 30)], ROWS),
    Op(
        "depth to space",
        lambda x: tf.nn.depth_to_space(x, 2),
        lambda n: [floats(1, n, 256, 12)],
        SIDES,
    ),
    Op("one hot", lambda x: tf.one_hot(x, 100), lambda n: [ints(n, high=100)], INDICES),
    Op("band", lambda x: tf.linalg.band_part(x, -1, 0), lambda n: [floats(n, n)], SIDES),
    Op("diagonal matrix", tf.linalg.diag, lambda n: [floats(n)], SIDES),
    Op("gather rows", tf.gather, lambda n: [floats(n, 64), ints(n, high=n)], INDICES),
    Op("gather elements", tf.gather, lambda n: [floats(n), ints(n, high=n)], LONG),
    Op(
        "gather columns",
        lambda x, i: tf.gather(x, i, axis=1),
        lambda n: [floats(n, 1000), ints(500, high=1000)],
        ROWS,
    ),
    Op("gather nd", tf.gather_nd, lambda n: [floats(300, 300, 3), ints(n, 2, high=300)], KEYS),
    Op("boolean mask", tf.boolean_mask, lambda n: [floats(n, 4), bools(n)], KEYS),
    Op("where", tf.where, lambda n: [bools(n, 1000)], ROWS),
    Op(
        "scatter nd",
        lambda i, x: tf.scatter_nd(i, x, x.shape),
        lambda n: [ints(n, 1, high=n), floats(n, 64)],
        INDICES,
    ),
    Op(
        "scatter update",
        tf.tensor_scatter_nd_update,
        lambda n: [floats(4 * n), distinct(n, 4 * n)[:, None], floats(n)],
        KEYS,
    ),
    Op(
        "unsorted segment sum",
        lambda x, i: tf.math.unsorted_segment_sum(x, i, 1000),
        lambda n: [floats(n, 64), ints(n, high=1000)],
        INDICES,
    ),
    Op(
        "unsorted segment max",
        lambda x, i: tf.math.unsorted_segment_max(x, i, 100),
        lambda n: [floats(n), ints(n, high=100)],
        KEYS,
    ),
    Op(
        "segment mean",
        tf.math.segment_mean,
        lambda n: [floats(n, 64), np.sort(ints(n, high=n // 8))],
        INDICES,
    ),
    Op(
        "sparse segment sum",
        tf.sparse.segment_sum,
        lambda n: [floats(n, 64), ints(n, high=n), np.sort(ints(n, high=n // 8))],
        INDICES,
    ),
    Op(
        "sparse by dense",
        sparse_times_dense,
        lambda n: [*sparse_matrix(n), floats(n, 64)],
        (200, 5000),
    ),
    Op(
        "dynamic partition",
        lambda x, i: tf.dynamic_partition(x, i, 4),
        lambda n: [floats(n, 16), ints(n, high=4)],
        INDICES,
    ),
    Op(
        "dynamic stitch",
        lambda i, x: tf.dynamic_stitch([i], [x]),
        lambda n: [distinct(n, n), floats(n, 16)],
        INDICES,
    ),
    Op(
        "bincount",
        lambda x: tf.math.bincount(x, minlength=256),
        lambda n: [ints(n, high=256)],
        LONG,
    ),
    Op(
        "histogram", lambda x: tf.histogram_fixed_width(x, [-1.0, 1.0]), lambda n: [floats(n)], LONG
    ),
    Op("unique", tf.unique, lambda n: [ints(n, high=n // 3)], KEYS),
    Op(
        "list difference",
        lambda x, y: tf.raw_ops.ListDiff(x=x, y=y),
        lambda n: [ints(n, high=n), ints(n, high=n)],
        (500, 20_000),
    ),
    Op("searchsorted", tf.searchsorted, lambda n: [np.sort(floats(n)), floats(n)], KEYS),
    Op("sort", tf.sort, lambda n: [floats(n)], KEYS),
    Op("sort rows", tf.sort, lambda n: [floats(n, 1000)], (5, 300)),
    Op("sort rows of 8", tf.sort, lambda n: [floats(n, 8)], INDICES),
    Op("argsort integers", lambda x: tf.argsort(x, stable=True), lambda n: [distinct(n, n)], KEYS),
    Op("top 5", lambda x: tf.math.top_k(x, 5), lambda n: [floats(n, 1000)], ROWS),
    Op("top 300", lambda x: tf.math.top_k(x, 300), lambda n: [floats(n)], KEYS),
    Op(
        "segment sum of numbers",
        tf.math.segment_sum,
        lambda n: [floats(n), np.sort(ints(n, high=300))],
        LONG,
    ),
    Op("sparse softmax", sparse_softmax, sparse_matrix, (100, 10_000)),
    Op("ragged range", lambda x: tf.ragged.range(x).values, lambda n: [ints(n, high=50)], INDICES),
    Op("top 1", lambda x: tf.math.top_k(x, 1), lambda n: [floats(n, 1000)], ROWS),
    Op("set diagonal", tf.linalg.set_diag, lambda n: [floats(n, n), floats(n)], SIDES),
]
