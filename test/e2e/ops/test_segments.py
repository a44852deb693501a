import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

ROWS = draw.floats(7, 19)
IDS = np.int32([1, 1, 1, 2, 5, 5, 6])


def unsorted(x, ids, count):
    return [
        getattr(raw, f"UnsortedSegment{kind}")(data=x, segment_ids=ids, num_segments=count)
        for kind in ("Sum", "Prod", "Min", "Max")
    ]


def unsorted_in_detail(x, ids, count):
    """An empty segment's extreme is so large that it would hide any error in the others."""
    results = unsorted(x, ids, count)
    return [*results[2:], *(result[:-1] for result in results)]


def in_order(x, ids):
    kinds = "Sum", "Mean", "Prod", "Min", "Max"
    return [getattr(raw, f"Segment{kind}")(data=x, segment_ids=ids) for kind in kinds]


def sparse(x, rows, ids):
    return [
        getattr(raw, f"SparseSegment{kind}")(data=x, indices=rows, segment_ids=ids)
        for kind in ("Sum", "Mean", "SqrtN")
    ]


def counted(x, rows, ids):
    return [
        getattr(raw, f"SparseSegment{kind}WithNumSegments")(
            data=x, indices=rows, segment_ids=ids, num_segments=9
        )
        for kind in ("Sum", "Mean", "SqrtN")
    ]


def gradients(dy, rows, ids):
    given = {"grad": dy, "indices": rows, "segment_ids": ids}
    return [
        [
            getattr(raw, f"SparseSegment{kind}Grad")(**given, output_dim0=6),
            *getattr(raw, f"SparseSegment{kind}GradV2")(**given, dense_output_dim0=6),
        ]
        for kind in ("Sum", "Mean", "SqrtN")
    ]


test_segments = table_test(
    Case(
        "unsorted",
        unsorted_in_detail,
        [draw.floats(4, 9, 5), draw.ints(4, 9, low=-1, high=3), np.int32(4)],
    ),
    Case("unsigned", unsorted, [draw.ints(7, high=256, dtype=np.uint8), IDS, np.int64(8)]),
    Case("too_few", unsorted, [ROWS, IDS, np.int32(6)], refused_at_run="out of range"),
    Case("with_gaps", in_order, [ROWS, IDS]),
    Case("integers", in_order, [draw.ints(7, low=-9), np.int64(IDS)]),
    Case("nothing", in_order, [ROWS[:0], IDS[:0]]),
    Case("unordered", in_order, [ROWS, np.roll(IDS, 2)], refused_at_run="out of order"),
    Case("sparse", sparse, [ROWS, draw.ints(7, high=7, dtype=np.int64), IDS]),
    Case("no_such_row", sparse, [ROWS, IDS + 1, IDS], refused_at_run="out of range"),
    Case("counted", counted, [ROWS, IDS[::-1], IDS]),
    Case("gradients", gradients, [ROWS, np.int32([4, 0, 4, 2, 0, 5, 4]), IDS]),
)
