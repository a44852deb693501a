"""Matrix products, factorizations and Fourier transforms."""

import numpy as np
import tensorflow as tf

from bench.ops.table import Op, complexes, doubles, floats, ints
from harness.compare import Array

SIDES = 64, 768
FACTORED = 48, 700
ITERATED = 24, 250
BATCHES = 50, 5000


def dominant(*shape: int) -> Array:
    """Matrices that are far from singular."""
    return np.asarray(floats(*shape) / shape[-1] ** 0.5 + 2 * np.eye(shape[-1]), np.float32)


def definite(*shape: int) -> Array:
    factor = dominant(*shape)
    return np.asarray(factor @ factor.swapaxes(-1, -2))


def qr(x: tf.Tensor) -> list[tf.Tensor]:
    return list(tf.linalg.qr(x))


OPS = [
    Op("matmul", tf.matmul, lambda n: [floats(n, n), floats(n, n)], SIDES),
    Op(
        "matmul, left transposed",
        lambda a, b: tf.matmul(a, b, True),
        lambda n: [floats(n, n), floats(n, n)],
        SIDES,
    ),
    Op(
        "matmul, right transposed",
        lambda a, b: tf.matmul(a, b, False, True),
        lambda n: [floats(n, n), floats(n, n)],
        SIDES,
    ),
    Op("matmul float64", tf.matmul, lambda n: [doubles(n, n), doubles(n, n)], SIDES),
    Op("matmul int32", tf.matmul, lambda n: [ints(n, n), ints(n, n)], (64, 400)),
    Op("matmul complex", tf.matmul, lambda n: [complexes(n, n), complexes(n, n)], (64, 400)),
    Op("matrix by vector", tf.linalg.matvec, lambda n: [floats(n, n), floats(n)], (200, 2000)),
    Op("vector by matrix", tf.matmul, lambda n: [floats(1, n), floats(n, n)], (200, 2000)),
    Op(
        "vector by transposed",
        lambda a, b: tf.matmul(a, b, False, True),
        lambda n: [floats(1, n), floats(n, n)],
        (200, 2000),
    ),
    Op("points by 3x3", tf.matmul, lambda n: [floats(n, 3), floats(3, 3)], (5000, 500_000)),
    Op(
        "gram of 8 columns",
        lambda x: tf.matmul(x, x, True),
        lambda n: [floats(n, 8)],
        (2000, 200_000),
    ),
    Op("batch of 4x4", tf.matmul, lambda n: [floats(n, 4, 4), floats(n, 4, 4)], (500, 50_000)),
    Op("batch of 64x64", tf.matmul, lambda n: [floats(n, 64, 64), floats(n, 64, 64)], (4, 200)),
    Op(
        "einsum of heads",
        lambda q, k: tf.einsum("qhd,khd->hqk", q, k),
        lambda n: [floats(n, 8, 64), floats(n, 8, 64)],
        (32, 512),
    ),
    Op("cholesky", tf.linalg.cholesky, lambda n: [definite(n, n)], FACTORED),
    Op("cholesky float64", tf.linalg.cholesky, lambda n: [definite(n, n).astype("f8")], FACTORED),
    Op("cholesky of 6x6", tf.linalg.cholesky, lambda n: [definite(n, 6, 6)], BATCHES),
    Op(
        "triangular solve",
        tf.linalg.triangular_solve,
        lambda n: [dominant(n, n), floats(n, n)],
        (*FACTORED, 2048),
    ),
    Op(
        "triangular solve, 1 column",
        tf.linalg.triangular_solve,
        lambda n: [dominant(n, n), floats(n, 1)],
        (100, 2000),
    ),
    Op("solve", tf.linalg.solve, lambda n: [dominant(n, n), floats(n, 10)], FACTORED),
    Op("inverse", tf.linalg.inv, lambda n: [dominant(n, n)], FACTORED),
    Op("inverse of 3x3", tf.linalg.inv, lambda n: [dominant(n, 3, 3)], BATCHES),
    Op("lu", tf.linalg.lu, lambda n: [dominant(n, n)], FACTORED),
    Op("log determinant", tf.linalg.slogdet, lambda n: [dominant(n, n)], FACTORED),
    Op("qr", qr, lambda n: [floats(5 * n // 3, n)], (24, 300)),
    Op("least squares", tf.linalg.lstsq, lambda n: [floats(4 * n, n), floats(4 * n, 2)], ITERATED),
    Op("svd", tf.linalg.svd, lambda n: [floats(n, n)], ITERATED, compared=1),
    Op(
        "singular values",
        lambda x: tf.linalg.svd(x, compute_uv=False),
        lambda n: [floats(2 * n, n)],
        ITERATED,
    ),
    Op("svd of 3x3", tf.linalg.svd, lambda n: [floats(n, 3, 3)], BATCHES, compared=1),
    Op("eigh", tf.linalg.eigh, lambda n: [definite(n, n)], ITERATED, compared=1),
    Op("eigenvalues", tf.linalg.eigvalsh, lambda n: [definite(n, n)], ITERATED),
    Op("matrix exponential", tf.linalg.expm, lambda n: [dominant(n, n)], ITERATED),
    Op(
        "tridiagonal solve",
        tf.linalg.tridiagonal_solve,
        lambda n: [floats(3, n) + np.array([[0], [4], [0]], "f"), floats(n, 16)],
        (200, 20_000),
    ),
    Op("fft", tf.signal.fft, lambda n: [complexes(n)], (1024, 1 << 18)),
    Op("fft of 1000", tf.signal.fft, lambda n: [complexes(n, 1000)], (4, 300)),
    Op("fft 2-D", tf.signal.fft2d, lambda n: [complexes(n, n)], (32, 512)),
    Op("real fft 2-D", tf.signal.rfft2d, lambda n: [floats(n, n)], (32, 512)),
    Op("inverse real fft", tf.signal.irfft, lambda n: [complexes(n, 257)], (10, 1000)),
    Op("stft", lambda x: tf.signal.stft(x, 400, 160), lambda n: [floats(n)], (4000, 480_000)),
    Op("8 rows by matrix", tf.matmul, lambda n: [floats(8, n), floats(n, n)], (256, 2048)),
]
