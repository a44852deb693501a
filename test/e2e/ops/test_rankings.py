import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

SCORES = np.float32([[1, 2, 2, 0], [3, 1, 2, 0], [1, np.inf, 0, 2], [0, 1, 2, 3], [0, 1, 2, 3]])


def top(x, k):
    return list(tf.math.top_k(x, k))


def in_top(scores, targets):
    return [
        raw.InTopK(predictions=scores, targets=targets, k=1),
        raw.InTopKV2(predictions=scores, targets=targets, k=3),
    ]


def oldest_top(x):
    tf.import_graph_def(tf.compat.v1.GraphDef(versions={"producer": 6}))
    return x.graph.create_op("TopK", [x], attrs={"k": tf.compat.v1.AttrValue(i=2)}).outputs


def nth(x, n):
    return [raw.NthElement(input=x, n=n, reverse=reverse) for reverse in (False, True)]


test_rankings = table_test(
    Case("few_of_many", lambda x: top(x, 5), [draw.floats(2, 3, 300)]),
    Case("best", lambda x: top(x, 1), [draw.floats(37, dtype=np.float64)]),
    Case("ties", top, [draw.ints(3, 70, high=200, dtype=np.uint8) // 9, np.int32(20)]),
    Case("none", top, [draw.floats(3, 4), np.int32(0)]),
    Case("sort", lambda x: [tf.sort(x), tf.argsort(x, 0)], [draw.floats(6, 37)]),
    Case("wide_places", lambda x: list(tf.math.top_k(x, 3, index_type=tf.int64)), [draw.ints(9)]),
    Case("too_many", top, [draw.floats(3, 4), np.int32(5)], refused_at_run="top 5 of 4"),
    Case("nth", nth, [draw.ints(2, 3, 9, low=-5), np.int32(2)]),
    Case("in_top", in_top, [SCORES, np.int32([2, 2, 3, 4, 0])]),
    Case("oldest", oldest_top, [draw.floats(3, 9)], reference=lambda x: top(x, 2)),
)


def signed(count, dtype):
    x = draw.floats(2, count, low=-1e3, high=1e3).round().astype(dtype)
    x[0, :4] = np.inf, -np.inf, 0.0, -0.0
    return x


# Short lines are ranked by counting, and long ones sorted by their digits.
test_sorts = table_test(
    *(
        Case(f"{np.dtype(dtype)}_{count}", lambda x: top(x, tf.shape(x)[1]), [signed(count, dtype)])
        for dtype in (np.float16, np.float32, np.float64)
        for count in (50, 700)
    ),
    Case("first_of_equals", lambda x: top(x, 1), [draw.floats(3, 700).round()]),
    *(
        Case(
            f"whole_{np.dtype(dtype)}",
            lambda x: top(x, 200),
            [draw.ints(300, low=np.iinfo(dtype).min, high=np.iinfo(dtype).max, dtype=dtype)],
        )
        for dtype in (np.int8, np.uint16, np.int32, np.int64)
    ),
)
