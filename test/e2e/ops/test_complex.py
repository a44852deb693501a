import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops
WEIGHTS = draw.complexes(5, 9)
# Zero, the axes, and sizes whose squares a float32 cannot hold.
EDGES = np.array([0, 1, -4, 2j, -2j, complex(-4, -0.0), 3e-30 + 4e-30j, 3e30 - 4e30j], np.complex64)
ONLY_STATIC = {"only_static": "dynamic shapes change nothing in these formulas"}
WITH_ZEROS = np.array([[0], [1 - 2j], [-0.5]], np.complex64)


def applying(kinds):
    return lambda *z: [
        getattr(raw, kind)(**dict(zip("xy", z, strict=False))) for kind in kinds.split()
    ]


def parts(z):
    real, imaginary = tf.math.real(z), tf.math.imag(z)
    rebuilt = tf.complex(imaginary, real[:1]), tf.math.conj(z), tf.ones_like(z), raw.ZerosLike(x=z)
    other = tf.complex128 if z.dtype == tf.complex64 else tf.complex64
    cast = [raw.Cast(x=z, DstT=dtype) for dtype in (other, tf.float32, tf.float16, tf.bool)]
    return real, tf.abs(z), tf.math.angle(z), rebuilt, cast


def edges(z):
    size = tf.complex(tf.maximum(tf.abs(z), 1e-35), 0.0)
    return tf.math.angle(z), tf.sign(z[:6]), z / size, tf.sqrt(z) / tf.sqrt(size), tf.where(z)


def moves(z):
    joined = tf.concat([z, tf.constant(WEIGHTS[:, :3].T), tf.constant(1 - 2j, z.dtype, [2, 5])], 0)
    return [
        tf.reshape(joined, [-1, 2])[::-2],
        tf.pad(z, [[1, 0], [0, 2]], constant_values=2 + 1j),
        tf.where(tf.math.real(z) > 0, z, -z[:1]),
        tf.gather(z, [2, 0], axis=1),
        tf.dynamic_partition(z, [1, 0, 1], 2),
        raw.ConjugateTranspose(x=z, perm=[1, 0]),
        raw.ConjugateTranspose(x=tf.math.real(z), perm=[1, 0]),
        tf.shape(z),
    ]


def sums(z):
    segments = tf.math.unsorted_segment_sum(z, [1, 1, 0], 2)
    return tf.reduce_sum(z, 0), tf.reduce_mean(z), tf.cumsum(z, 1) - z[0], segments


def products(a, b):
    return [
        tf.matmul(a[0], WEIGHTS),
        raw.MatMul(a=a[0], b=b[0], transpose_b=True),
        raw.BatchMatMulV2(x=a, y=b, adj_x=True),
        raw.BatchMatMulV2(x=a, y=b, adj_y=True),
        tf.einsum("bij,bij->j", a, b),
        tf.einsum("bij->ji", a),
    ]


def running_products(z):
    segments = tf.math.segment_prod(z, [0, 2, 2]), tf.math.unsorted_segment_prod(z, [2, 0, 2], 3)
    return tf.reduce_prod(z, 1), tf.math.cumprod(z, exclusive=True), segments


def sparse(values, b):
    a = tf.SparseTensor([[2, 1], [0, 0], [0, 2]], values, [3, 3])
    return [
        tf.sparse.sparse_dense_matmul(a, b, adjoint_a=True, adjoint_b=True),
        tf.sparse.reorder(a).values,
        tf.sparse.reduce_sum(a, 1),
        raw.EuclideanNorm(input=b, axis=1),
    ]


def gradients(y, dy):
    kinds = raw.SigmoidGrad, raw.TanhGrad, raw.SqrtGrad, raw.RsqrtGrad, raw.ReciprocalGrad
    return [kind(y=y, dy=dy) for kind in kinds]


def systems(a, b):
    return [
        raw.MatrixSolve(matrix=a, rhs=b, adjoint=True),
        raw.MatrixTriangularSolve(matrix=a[0], rhs=b),
        raw.MatrixTriangularSolve(matrix=a, rhs=b, adjoint=True),
        raw.MatrixSolveLs(matrix=a[..., :3], rhs=b, l2_regularizer=np.float64(0.5)),
    ]


def of_squares(a):
    singular = tf.concat([a[..., :3], 0 * a[..., :1]], -1)
    return [
        tf.linalg.inv(a),
        tf.linalg.cholesky(tf.matmul(a, a, adjoint_b=True)),
        tf.linalg.det(tf.concat([a, singular], 0)),
        raw.LogMatrixDeterminant(input=a),
    ]


def carried(z, flag):
    totals = tf.scan(lambda total, row: total * row + 1j, z)
    return totals, tf.cond(flag, lambda: tf.concat([z, z * z], 0), lambda: tf.math.conj(z))


ELEMENTARY = applying("Square Reciprocal Sqrt Rsqrt Exp Expm1 Log Log1p Sigmoid Sign")
ANGULAR = applying("Sin Cos Tan Sinh Cosh Tanh Asin Acos Atan Asinh Acosh Atanh")

test_complex = table_test(
    Case("parts", parts, [draw.complexes(3, 7)]),
    Case("parts_of_doubles", parts, [draw.complexes(9, dtype="c16")], **ONLY_STATIC),
    Case("edges", edges, [EDGES], **ONLY_STATIC),
    Case("elementary", ELEMENTARY, [draw.complexes(19) * 3], **ONLY_STATIC),
    Case("small", applying("Expm1 Log1p"), [draw.complexes(9, dtype="c16") * 1e-2], **ONLY_STATIC),
    Case("angular", ANGULAR, [draw.complexes(19) * 2], **ONLY_STATIC),
    Case(
        "binary",
        applying("Mul RealDiv Pow SquaredDifference"),
        [draw.complexes(3, 1), draw.complexes(9)],
    ),
    Case(
        "zeros",
        applying("MulNoNan DivNoNan Equal NotEqual"),
        [WITH_ZEROS.T, WITH_ZEROS],
        **ONLY_STATIC,
    ),
    Case("zero_first", applying("Xdivy Xlogy"), [WITH_ZEROS, WITH_ZEROS], **ONLY_STATIC),
    Case("moves", moves, [draw.complexes(3, 5)]),
    Case("sums", sums, [draw.complexes(3, 5)]),
    Case("products", products, list(draw.complexes(2, 2, 3, 5))),
    Case("running_products", running_products, [draw.complexes(3, 5)], **ONLY_STATIC),
    Case("sparse", sparse, [draw.complexes(3), draw.complexes(2, 3)], **ONLY_STATIC),
    Case("gradients", gradients, list(draw.complexes(2, 9)), **ONLY_STATIC),
    Case("systems", systems, [draw.complexes(2, 4, 4), draw.complexes(2, 4, 3)]),
    Case("squares", of_squares, [draw.complexes(2, 4, 4, dtype="c16")]),
    Case("loop", carried, [draw.complexes(4, 5), np.array(True)]),
    Case("old_loop", control_flow_v1()(carried), [draw.complexes(4, 5), np.array(False)]),
    Case("empty", lambda z: z * z, [draw.complexes(0, 3)]),
    Case(
        "no_formula",
        tf.linalg.qr,
        [draw.complexes(2, 2)],
        only_static="one refusal is enough",
        refused_at_compile="not supported for complex numbers",
    ),
)
