import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def replace(x, diagonal):
    return raw.MatrixSetDiag(input=x, diagonal=diagonal)


test_diagonals = table_test(
    Case("make", lambda x: [raw.MatrixDiag(diagonal=x), raw.Diag(diagonal=x)], [draw.floats(2, 5)]),
    Case("of_matrices", lambda x: raw.MatrixDiagPart(input=x), [draw.bools(2, 7, 5)]),
    Case("of_tensor", lambda x: raw.DiagPart(input=x), [draw.ints(2, 3, 2, 3)]),
    Case("replace_in_tall", replace, [draw.floats(2, 19, 3), draw.floats(2, 3)]),
    Case("replace_in_wide", replace, [draw.ints(3, 19), draw.ints(3)]),
)
