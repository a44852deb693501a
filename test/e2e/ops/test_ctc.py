import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def decoders(scores, lengths):
    return [
        raw.CTCGreedyDecoder(inputs=scores, sequence_length=lengths, **options)
        for options in ({}, {"merge_repeated": True, "blank_index": 1})
    ]


def loss(name, labels, lengths, refused="", **options):
    """Class 3 is the blank."""

    def function(scores, places, values, lengths):
        return raw.CTCLoss(
            inputs=scores,
            labels_indices=places,
            labels_values=values,
            sequence_length=lengths,
            **options,
        )

    scores = draw.floats(7, len(labels), 4, low=-3, high=3)
    places = np.int64([(b, n) for b, row in enumerate(labels) for n in range(len(row))])
    inputs = [scores, places, np.int32(np.concatenate(labels)), np.int32(lengths)]
    return Case(name, function, inputs, refused_at_run=refused)


test_ctc = table_test(
    Case("decoders", decoders, [draw.ints(9, 4, 3).astype(np.float32), np.int32([9, 0, 5, 8])]),
    loss("loss", [[0, 1, 1], [2], [1, 0, 3], [2, 2]], [7, 1, 5, 2]),
    loss(
        "other_rules",
        [[0, 0, 1, 0], [2, 1, 2], [1]],
        [6, 2, 7],
        preprocess_collapse_repeated=True,
        ctc_merge_repeated=False,
        ignore_longer_outputs_than_inputs=True,
    ),
    loss("too_many_labels", [[0, 1, 2]], [2], refused="CTCLoss.*more labels than steps"),
)
