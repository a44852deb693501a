import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

OUTER, INNER = np.int64([0, 2, 2, 5]), np.int64([0, 3, 3, 4, 6, 7])
VALUES = draw.floats(7, 2)


def ranges(starts, deltas):
    return [
        *raw.RaggedRange(starts=starts, limits=tf.cast(7, starts.dtype), deltas=deltas),
        *raw.RaggedRange(starts=starts[0], limits=starts[1], deltas=deltas[0], Tsplits=tf.int32),
    ]


def gathered(outer, inner, values, rows):
    return list(
        raw.RaggedGather(
            params_nested_splits=[outer, inner],
            params_dense_values=values,
            indices=rows,
            OUTPUT_RAGGED_RANK=rows.shape.rank + 1,
        )
    )


def converted(outer, inner, values):
    def dense(shape, default, **partitions):
        return raw.RaggedTensorToTensor(
            shape=np.int64(shape),
            values=values,
            default_value=default,
            row_partition_tensors=tf.nest.flatten(list(partitions.values())),
            row_partition_types=list(partitions),
        )

    ids = tf.ragged.row_splits_to_segment_ids(inner)
    return [
        *raw.RaggedTensorToSparse(rt_nested_splits=[outer, inner], rt_dense_values=values),
        tf.RaggedTensor.from_nested_row_splits(values, [outer, inner], validate=False).to_tensor(7),
        dense([7, 2, -1], [8.0, 9.0], ROW_SPLITS=inner),
        dense(-1, 0.0, FIRST_DIM_SIZE=np.int64(6), VALUE_ROWIDS=ids),
    ]


test_ragged = table_test(
    Case("ranges", ranges, [np.int32([1, 9, 12, 7, -3]), np.int32([2, 1, -2, 1, 5])]),
    Case("float_ranges", ranges, [np.float32([0.5, 9]), np.float32([1.5, -0.75])]),
    Case("gathered", tf.function(gathered), [OUTER, INNER, VALUES, np.int32([[2, 1], [0, 2]])]),
    Case("none_gathered", gathered, [OUTER, INNER, VALUES, np.int32([])]),
    Case(
        "bad_splits",
        gathered,
        [OUTER, INNER * 2, VALUES, np.int32([0])],
        refused_at_run="row split",
    ),
    Case("converted", converted, [OUTER, INNER, VALUES]),
)
