import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

DOMINANT = draw.floats(2, 3, 19) + np.float32([[0], [3], [0]])
HOLLOW = draw.floats(2, 3, 6, low=1, high=2) * np.float32([[1], [0], [1]])
SIDES = draw.floats(2, 19, 3)
UNUSED_CORNERS = np.float32([[1, 2, np.nan], [1, 5, 7], [np.nan, 3, 1]])


def solutions(diagonals, sides):
    return [
        raw.TridiagonalSolve(diagonals=diagonals, rhs=sides, partial_pivoting=pivots)
        for pivots in (True, False)
    ]


def product(diagonals, x):
    upper, middle, lower = tf.split(diagonals, 3, axis=-2)
    return raw.TridiagonalMatMul(superdiag=upper, maindiag=middle, subdiag=lower, rhs=x)


def both(diagonals, x):
    return [*solutions(diagonals, x), product(diagonals, x)]


def perturbed(diagonals, sides):
    return raw.TridiagonalSolve(diagonals=diagonals, rhs=sides, perturb_singular=True)


test_tridiagonals = table_test(
    Case("dominant", both, [DOMINANT, SIDES]),
    Case("needs_pivots", solutions, [HOLLOW, SIDES[:, :6]]),
    Case("singular", solutions, [HOLLOW[..., :5], SIDES[:, :5]]),
    Case("unused_corners", both, [UNUSED_CORNERS, SIDES[0, :3]]),
    Case("one_row", both, [np.float64(DOMINANT[..., :1]), np.float64(SIDES[:, :1])]),
    Case("complex", both, [draw.complexes(2, 3, 6), draw.complexes(2, 6, 3)]),
    Case("no_columns", both, [DOMINANT, SIDES[..., :0]]),
    Case("perturbed", perturbed, [DOMINANT, SIDES], refused_at_compile="perturb_singular"),
)
