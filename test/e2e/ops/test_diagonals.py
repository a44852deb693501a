import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def replace(x, diagonal):
    return raw.MatrixSetDiag(input=x, diagonal=diagonal)


def band(k, version="V3", **options):
    def taken_made_and_replaced(x):
        part = getattr(raw, f"MatrixDiagPart{version}")(input=x, k=k, padding_value=9, **options)
        made = [
            getattr(raw, f"MatrixDiag{version}")(
                diagonal=part, k=k, num_rows=rows, num_cols=-1, padding_value=-7, **options
            )
            for rows in (-1, 8)
        ]
        replace = getattr(raw, f"MatrixSetDiag{version}")
        fixed = tf.reshape(x, MATRICES.shape)  # TensorFlow infers a wrong rank for a dynamic shape.
        return part, *made, replace(input=fixed, diagonal=-part, k=k, **options)

    return taken_made_and_replaced


MATRICES = draw.ints(2, 4, 5)


test_diagonals = table_test(
    Case("make", lambda x: [raw.MatrixDiag(diagonal=x), raw.Diag(diagonal=x)], [draw.floats(2, 5)]),
    Case("of_matrices", lambda x: raw.MatrixDiagPart(input=x), [draw.bools(2, 7, 5)]),
    Case("of_tensor", lambda x: raw.DiagPart(input=x), [draw.ints(2, 3, 2, 3)]),
    Case("replace_in_tall", replace, [draw.floats(2, 19, 3), draw.floats(2, 3)]),
    Case("replace_in_wide", replace, [draw.ints(3, 19), draw.ints(3)]),
    Case("one_diagonal", band(-1), [MATRICES]),
    Case("band", band([-2, 3]), [MATRICES]),
    Case("other_alignment", band([-3, -1], align="LEFT_RIGHT"), [MATRICES]),
    Case("second_version", band([1, 3], "V2"), [MATRICES]),
)
