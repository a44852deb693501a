import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

NOT_FINITE = np.float32([[[np.nan, 1], [2, 3]], [[1, np.inf], [2, 3]], [[0, 0], [0, 0]]])


def factors(a):
    return [
        *(raw.Qr(input=a, full_matrices=full) for full in (False, True)),
        *(raw.Svd(input=a, full_matrices=full) for full in (False, True)),
        raw.Svd(input=a, compute_uv=False).s,
    ]


def eigen(a):
    return [*raw.SelfAdjointEigV2(input=a), raw.SelfAdjointEigV2(input=a, compute_v=False).e]


def without_signs(a):
    """Each vector may be negated, which these products do not show."""
    s, u, v = raw.Svd(input=a)
    e, w = raw.SelfAdjointEigV2(input=a[:, : tf.shape(a)[0]])
    return [s, tf.matmul(u * s, v, transpose_b=True), e, tf.matmul(w * e, w, transpose_b=True)]


def products(a):
    """They hold for any valid factors, which a low rank leaves open."""
    q, r = raw.Qr(input=a, full_matrices=True)
    s, u, v = raw.Svd(input=a)
    grams = [tf.matmul(x, x, transpose_a=True) for x in (q, u, v)]
    return [x + 1 for x in (q @ r, s, tf.matmul(u * s, v, transpose_b=True), *grams)]


test_decompositions = table_test(
    Case("square", factors, [draw.floats(2, 1, 4, 4)]),
    Case("tall", factors, [draw.floats(2, 7, 3)]),
    Case("wide_float64", factors, [draw.floats(3, 5, dtype=np.float64)]),
    Case("no_columns", factors, [draw.floats(2, 3, 0)]),
    Case("not_finite", lambda a: raw.Svd(input=a), [NOT_FINITE]),
    Case("lower_triangle", eigen, [draw.floats(3, 4, 4)]),
    Case("eigen_float64", eigen, [draw.floats(6, 6, dtype=np.float64)]),
    Case("one_element", lambda a: [*eigen(a), *raw.Svd(input=a)], [np.float32([[[-3]], [[0]]])]),
    Case("large_and_huge", without_signs, [draw.floats(17, 18) * 1e30]),
    Case("infinite_element", eigen, [np.float32([[[np.inf]], [[-np.inf]], [[np.nan]]])]),
    Case("no_eigenvalues", eigen, [NOT_FINITE[0]], refused_at_run="SelfAdjointEigV2.*converge"),
)

test_blocked = table_test(
    Case(
        "reflections",
        lambda a: raw.Qr(input=a),
        [draw.floats(2, 90, 70, dtype=np.float64)],
        has_long_loops=True,
    ),
    Case("tall", products, [draw.floats(75, 40, dtype=np.float64)], has_long_loops=True),
    Case("wide", products, [draw.floats(35, 66)], has_long_loops=True),
    Case("low_rank", products, [draw.floats(50, 3) @ draw.floats(3, 45) / 4], has_long_loops=True),
    Case("checkered", products, [np.float32(np.indices((16, 16)).sum(0) % 2)]),
    Case("rank_one", products, [np.float32(np.outer(np.arange(16), np.arange(16)) / 256)]),
    Case("zeros", products, [np.zeros((34, 34), np.float32)]),
    Case("symmetric", without_signs, [draw.floats(60, 60, dtype=np.float64)], has_long_loops=True),
)
