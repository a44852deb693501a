import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

LOGITS = draw.floats(5, 37, low=-100, high=100)


def dense(logits, labels):
    return list(raw.SoftmaxCrossEntropyWithLogits(features=logits, labels=labels))


def sparse(logits, labels):
    return list(raw.SparseSoftmaxCrossEntropyWithLogits(features=logits, labels=labels))


test_losses = table_test(
    Case("squares", tf.nn.l2_loss, [LOGITS]),
    Case("dense", dense, [LOGITS, draw.floats(5, 37, low=0)]),
    Case("shared_labels", dense, [draw.floats(5, 3), draw.floats(1, 3, low=0)]),
    Case("sparse", sparse, [LOGITS, draw.ints(5, high=37, dtype=np.int64)]),
    Case("no_such_class", sparse, [LOGITS[:1], np.int32([37])], refused_at_run="out of range"),
)
