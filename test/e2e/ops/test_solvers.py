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


def bands(a, b):
    return [
        raw.BandedTriangularSolve(matrix=a, rhs=b, lower=lower, adjoint=adjoint)
        for lower in (True, False)
        for adjoint in (True, False)
    ]


def eliminations(a):
    return [*raw.Lu(input=a), raw.Lu(input=a, output_idx_type=tf.int64).p, *determinants(a)]


def least_squares(a, b):
    return [
        raw.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=ridge, fast=fast)
        for ridge, fast in [(0, True), (0.5, True), (0.5, False)]
    ]


def shortest(a, b):
    return raw.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=0, fast=False)


def named(era):
    """TensorFlow runs the names of the "Batch" era only in the oldest graphs."""

    def solve(a, b):
        def first_result(name, *inputs):
            old = tf.compat.v1.GraphDef()
            fed = {f"in{number}": tensor for number, tensor in enumerate(inputs)}
            for source, tensor in fed.items():
                placeholder = old.node.add(name=source, op="Placeholder")
                placeholder.attr["dtype"].type = tensor.dtype.as_datatype_enum
            node = old.node.add(name=name, op=era + name, input=fed)
            node.attr["T"].type = a.dtype.as_datatype_enum
            return tf.import_graph_def(old, fed, [f"{name}:0"])[0]

        alone = "Cholesky", "MatrixDeterminant", "MatrixInverse", "Svd", "SelfAdjointEigV2"
        return [
            *(first_result(name, a) for name in alone),
            first_result("MatrixSolve", a, b),
            first_result("MatrixTriangularSolve", a, b),
            first_result("MatrixSolveLs", a, b, tf.constant(1, tf.float64)),
        ]

    return solve


def determinants(a):
    return [tf.linalg.det(a), *tf.linalg.slogdet(a)]


def lower_factor(a):
    """When it fails, TensorFlow leaves the other triangle uninitialized."""
    return tf.linalg.band_part(tf.linalg.cholesky(a), -1, 0)


def everything(a, b):
    return [tf.linalg.solve(a, b), tf.linalg.inv(a), tf.linalg.cholesky(a), *determinants(a)]


def several_blocks(*batch, size):
    """Well conditioned. Its lower triangle makes a positive definite matrix."""
    return draw.floats(*batch, size, size) / size**0.5 + 3 * np.eye(size, dtype=np.float32)


def shuffled(a):
    return a[..., np.random.default_rng(0).permutation(a.shape[-1]), :] / 3


test_solvers = table_test(
    Case("solutions", solutions, [SQUARES, SIDES]),
    Case("triangles", triangles, [DOMINANT, draw.floats(2, 5, 3)]),
    Case("zero_on_diagonal", tf.linalg.triangular_solve, [SINGULAR - 1, SINGULAR]),
    Case("bands", bands, [draw.floats(2, 1, 3, 5, low=1, high=2), SIDES[0]]),
    Case("eliminations", eliminations, [SQUARES]),
    Case("overdetermined", least_squares, [SQUARES[..., :3], SIDES]),
    Case("underdetermined", least_squares, [SQUARES[0, 0, :3], SIDES[0, 0, :3]]),
    Case("rank_deficient", shortest, [SINGULAR, SIDES[0, 0, :3]]),
    Case("old_names", named("Batch"), [DOMINANT[:, 0], SIDES[0]], reference=named("")),
    Case("no_determinant", determinants, [np.stack([SINGULAR, SINGULAR * np.nan])]),
    Case("roots", tf.linalg.sqrtm, [DOMINANT * 1e6]),
    Case(
        "few_roots",
        # The iteration leaves an epsilon of the whole matrix where a singular one has a 0.
        lambda a: tf.linalg.sqrtm(a) + tf.eye(2, dtype=a.dtype),
        [np.float64([[[4, 0], [0, 0]], [[1, -3], [3, 1]], [[-2, 1], [1, -3]]])],
    ),
    Case("cholesky", tf.linalg.cholesky, [DOMINANT]),
    Case("indefinite", lower_factor, [np.float32([[[4, 2], [2, 1]], [[4, 9], [2, 5]]])]),
    Case("float64", everything, [np.float64(DOMINANT[0, 0]), np.float64(SIDES[0, 0])]),
    Case("empty", everything, [draw.floats(2, 0, 0), draw.floats(2, 0, 3)]),
    Case("no_sides", tf.linalg.solve, [SINGULAR, draw.floats(3, 0)]),
    Case("singular", tf.linalg.inv, [SINGULAR], refused_at_run="MatrixInverse.*not invertible"),
)

test_blocked = table_test(
    Case("triangles", triangles, [several_blocks(2, size=70), draw.floats(70, 19)]),
    Case("one_side", triangles, [several_blocks(size=64), draw.floats(64, 1)]),
    Case("solutions", solutions, [shuffled(several_blocks(size=75)), draw.floats(75, 3)]),
    Case("eliminations", eliminations, [shuffled(several_blocks(2, size=33))]),
    Case("cholesky", tf.linalg.cholesky, [several_blocks(2, size=97)]),
    Case("indefinite_late", lower_factor, [np.diag(np.float32([*[4] * 39, -1]))]),
    Case(
        "deficient",
        lambda a, b: raw.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=0),
        [np.diag(np.float32([*[4] * 39, 0])), draw.floats(40, 1)],
        refused_at_run="MatrixSolveLs",
    ),
    Case(
        "squares",
        least_squares,
        [several_blocks(size=70)[:, :40], draw.floats(70, 2)],
        has_long_loops=True,
    ),
    Case(
        "singular_late",
        tf.linalg.inv,
        [several_blocks(size=70) * np.float32(np.arange(70) != 66)],
        refused_at_run="not invertible",
    ),
)
