import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


ROWS = draw.floats(4, 17)


def passed_on(x):
    for op in (raw.Identity, raw.StopGradient, raw.PreventGradient, raw.Snapshot):
        x = op(input=x)
    with tf.control_dependencies([tf.no_op()]):
        return tf.identity_n([raw.DeepCopy(x=x), -x])


def asserted(x):
    with tf.control_dependencies([raw.Assert(condition=tf.reduce_all(x < 2), data=[x])]):
        return x + 1


test_basics = table_test(
    Case("passed_on", passed_on, [ROWS]),
    Case("assertion_holds", asserted, [ROWS]),
    Case("assertion_fails", asserted, [ROWS + 2], refused_at_run="assertion failed"),
)
