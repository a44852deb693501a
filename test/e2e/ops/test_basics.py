import tensorflow as tf

from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

v1 = tf.compat.v1
ROWS = draw.floats(4, 17)


def passed_on(x):
    for op in (raw.Identity, raw.StopGradient, raw.PreventGradient, raw.Snapshot):
        x = op(input=x)
    with tf.control_dependencies([tf.no_op()]):
        return tf.identity_n([raw.DeepCopy(x=x), -x])


def asserted(x):
    with tf.control_dependencies([raw.Assert(condition=tf.reduce_all(x < 2), data=[x])]):
        return x + 1


@control_flow_v1()
def decided(x):
    when_false, when_true = raw.Switch(data=x, pred=True)
    return list(raw.Merge(inputs=[when_false + 1, when_true * 2]))


@control_flow_v1()
def running_sums(x):
    size = tf.shape(x)[0]
    rows = v1.TensorArray(tf.float32, size).unstack(x)

    def step(i, total, sums):
        total += rows.read(i)
        return i + 1, total, sums.write(i, total)

    start = 0, tf.zeros_like(x[0]), v1.TensorArray(tf.float32, size)
    sums = v1.while_loop(lambda i, *_: i < size, step, start)[2]
    return sums.stack(), raw.TensorArraySizeV3(handle=sums.handle, flow_in=sums.flow)


test_basics = table_test(
    Case("passed_on", passed_on, [ROWS]),
    Case("assertion_holds", asserted, [ROWS]),
    Case("assertion_fails", asserted, [ROWS + 2], refused_at_run="assertion failed"),
    Case("constant_branch", decided, [ROWS]),
    Case("tensor_arrays", running_sums, [ROWS]),
)
