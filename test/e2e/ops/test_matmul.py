import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

UNBUILDABLE = "TensorFlow will not build it"
WEIGHTS = draw.floats(1100, 70)
SMALL = draw.floats(17, 5)


def matmul(**attributes):
    return lambda a, b: raw.MatMul(a=a, b=b, **attributes)


def batched(op, **attributes):
    return lambda x, y: op(x=x, y=y, **attributes)


def einsum(name, equation, *shapes, **options):
    inputs = [draw.floats(*shape) for shape in shapes]
    return Case(name, lambda *xs: raw.Einsum(inputs=xs, equation=equation), inputs, **options)


test_matmul = table_test(
    Case("plain", matmul(), [draw.floats(19, 33), draw.floats(33, 70)]),
    Case("equal_weights", lambda x: x @ tf.ones([4, 3]), [draw.floats(2, 4)]),
    Case(
        "many_equal_weights",
        lambda x: tf.tanh(x @ tf.fill([700, 37], 0.01))[:, :3],
        [draw.floats(90, 700)],
    ),
    Case("deep_weights", lambda x: x @ WEIGHTS, [draw.floats(13, 1100)]),
    Case("one_row", lambda x: x @ WEIGHTS, [draw.floats(1, 1100)]),
    Case("one_row_of_inputs", matmul(), [draw.floats(1, 33), draw.floats(33, 70)]),
    Case("one_row_no_depth", matmul(), [draw.floats(1, 0), draw.floats(0, 4)]),
    Case("one_row_each", tf.matmul, [draw.floats(3, 1, 11), draw.floats(3, 11, 5)]),
    Case("one_column", matmul(), [draw.floats(17, 9), draw.floats(9, 1)]),
    Case("left_turned", matmul(transpose_a=True), [draw.floats(5, 3), draw.floats(5, 17)]),
    Case("right_turned", matmul(transpose_b=True), [draw.floats(3, 5), draw.floats(17, 5)]),
    Case("weights_turned", lambda x: tf.matmul(x, SMALL, transpose_b=True), [draw.floats(3, 5)]),
    Case("weights_on_the_left", lambda x: tf.matmul(SMALL, x), [draw.floats(5, 3)]),
    Case("no_depth", matmul(), [draw.floats(3, 0), draw.floats(0, 4)]),
    Case("no_rows", lambda x: x @ SMALL, [draw.floats(0, 17)]),
    Case("doubles", matmul(), list(draw.floats(2, 17, 17, dtype=np.float64))),
    Case("integers", matmul(), [draw.ints(3, 5, low=-9), draw.ints(5, 17, low=-9)]),
    Case("batch", batched(raw.BatchMatMul), [draw.floats(2, 3, 4, 5), draw.floats(2, 3, 5, 17)]),
    Case(
        "batch_broadcasts",
        batched(raw.BatchMatMulV2, adj_x=True, adj_y=True),
        [draw.floats(2, 1, 5, 4), draw.floats(3, 7, 5)],
    ),
    Case("batch_of_weights", lambda x: raw.BatchMatMulV2(x=x, y=SMALL), [draw.floats(2, 3, 17)]),
    Case(
        "bytes_widen",
        batched(raw.BatchMatMulV3, Tout=tf.int32),
        list(draw.ints(2, 2, 5, 5, low=-128, high=128, dtype=np.int8)),
    ),
    Case(
        "unequal_depths",
        matmul(),
        [draw.floats(3, 5), draw.floats(4, 4)],
        only_dynamic=UNBUILDABLE,
        refused_at_run="MatMul.*5 and 4",
    ),
)

test_einsum = table_test(
    einsum("into_heads", "abc,cde->abde", (2, 5, 7), (7, 3, 17)),
    einsum("scores", "aecd,abcd->acbe", (2, 5, 3, 4), (2, 6, 3, 4)),
    einsum("out_of_heads", "abcd,cde->abe", (2, 5, 3, 4), (3, 4, 17)),
    einsum("batch_last", "bij,bjk->ikb", (2, 3, 4), (2, 4, 5)),
    einsum("ellipsis_broadcasts", "...ij,...jk->...ik", (2, 1, 3, 4), (3, 4, 5)),
    einsum("ellipsis_last", "ij,j...->i...", (3, 4), (4, 2, 5)),
    einsum("summed_on_one_side", "ia,jb->ij", (3, 4), (5, 2)),
    einsum("dot", "bi,bi->b", (3, 37), (3, 37)),
    einsum("outer", "i,j->ji", (3,), (17,)),
    einsum("transpose", "ijk->kij", (2, 3, 4)),
    einsum("diagonal", "iji->ij", (3, 2, 3)),
    einsum("trace", "ii->", (5, 5)),
    einsum("inflation", "i->ii", (3,)),
)
