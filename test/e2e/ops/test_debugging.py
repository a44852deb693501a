import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

ROWS = draw.floats(4, 3)


def watched(x):
    x = raw.Print(input=x, data=[x, "text"], first_n=0)
    x = raw.DebugIdentity(input=x, tensor_name="x:0")
    for op in (raw.DebugIdentityV2, raw.DebugGradientIdentity):
        x = op(input=x)
    x = raw.CheckNumericsV2(tensor=raw.GuaranteeConst(input=x), message="")
    with tf.control_dependencies([tf.print(x), raw.ControlTrigger()]):
        return x + 1


def promised(x):
    default = raw.PlaceholderWithDefault(input=x, shape=[None, 3])
    return tf.ensure_shape(x, [None, 3]), default


def positives(x):
    return tf.ensure_shape(tf.where(x > 0), [1, 2])


def triggered(x):
    with tf.control_dependencies([raw.Switch(data=x, pred=x[0, 0] > 2).output_true + 1]):
        trigger = raw.ControlTrigger()
    with tf.control_dependencies([trigger]):
        return -x


test_debugging = table_test(
    Case("watched", watched, [ROWS]),
    Case("promised", promised, [ROWS]),
    Case("broken_promise", positives, [ROWS], refused_at_run="EnsureShape.*must be equal"),
    Case("triggered", triggered, [ROWS]),
)
