import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

# Well conditioned, but only if rows are exchanged.
SQUARES = draw.floats(2, 3, 5, 5) + 4 * np.eye(5, dtype=np.float32)[[2, 0, 1, 4, 3]]
DOMINANT = draw.floats(3, 1, 5, 5) + 5 * np.eye(5, dtype=np.float32)
SIDES = draw.floats(2, 3, 5, 4)
SINGULAR = np.float32([[1, 2, 3], [2, 4, 6], [4, 8, 1]])


def solutions(a, b):
    return [tf.linalg.solve(a, b), tf.linalg.solve(a, b, adjoint=True), tf.linalg.inv(a, True)]


def triangles(a, b):
    return [
        raw.MatrixTriangularSolve(matrix=a, rhs=b, lower=lower, adjoint=adjoint)
        for lower in (True, False)
        for adjoint in (True, False)
    ]


def determinants(a):
    return [tf.linalg.det(a), *tf.linalg.slogdet(a)]


def everything(a, b):
    return [tf.linalg.solve(a, b), tf.linalg.inv(a), tf.linalg.cholesky(a), *determinants(a)]


test_solvers = table_test(
    Case("solutions", solutions, [SQUARES, SIDES]),
    Case("triangles", triangles, [DOMINANT, draw.floats(2, 5, 3)]),
    Case("zero_on_diagonal", tf.linalg.triangular_solve, [SINGULAR - 1, SINGULAR]),
    Case("determinants", determinants, [SQUARES]),
    Case("no_determinant", determinants, [np.stack([SINGULAR, SINGULAR * np.nan])]),
    Case("cholesky", tf.linalg.cholesky, [DOMINANT]),
    Case("indefinite", tf.linalg.cholesky, [np.float32([[[4, 2], [2, 1]], [[4, 9], [2, 5]]])]),
    Case("float64", everything, [np.float64(DOMINANT[0, 0]), np.float64(SIDES[0, 0])]),
    Case("empty", everything, [draw.floats(2, 0, 0), draw.floats(2, 0, 3)]),
    Case("no_sides", tf.linalg.solve, [SINGULAR, draw.floats(3, 0)]),
    Case("singular", tf.linalg.inv, [SINGULAR], refused_at_run="MatrixInverse.*not invertible"),
)
