import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

ROWS = draw.floats(4, 5)
WEIGHTS = draw.floats(5, 3)
YES, NO = np.array(True), np.array(False)


def decided(x):
    when_false, when_true = raw.Switch(data=x, pred=True)
    return list(raw.Merge(inputs=[when_false + 1, when_true * 2]))


def bare_switches(x, p, q):
    """They do not nest: one value is alive in three of four cases, and a later Switch reads it."""
    not_p, is_p = raw.Switch(data=x, pred=p)
    neither, only_q = raw.Switch(data=not_p + 1, pred=q)
    either = raw.Merge(inputs=[is_p * 2, only_q * 3])[0]
    merged, which = raw.Merge(inputs=[neither - 5, either * either])
    again = raw.Merge(inputs=[not_p * raw.Switch(data=merged, pred=p)[0], is_p])[0]
    return merged, which, again


def shapes_differ(x, flag):
    product, size = tf.cond(
        flag, lambda: (tf.matmul(x, WEIGHTS), tf.shape(x)[0]), lambda: (x[1:], tf.constant(2))
    )
    return product, tf.fill([size], 1.0), x


def nested(x):
    def inner():
        return tf.cond(x[0, 1] > x[0, 2], lambda: x * 2, lambda: tf.exp(x))

    return tf.cond(x[0, 0] > 0, inner, lambda: x)


def every_way(function, *flags):
    return lambda x, yes, no: [function(x, *[(no, yes)[k] for k in way]) for way in flags]


def guarded_gather(x, index):
    """The branch that is not taken would fail."""
    return tf.cond(index < tf.shape(x)[0], lambda: tf.gather(x, index), lambda: -x[0])


def impossible(x, flag):
    return tf.cond(flag, lambda: tf.gather(x, 9), lambda: x[0])


def failing_branch(x):
    def fail():
        with tf.control_dependencies([raw.Assert(condition=x[0, 0] > 9, data=[x])]):
            return x + 1

    return tf.cond(x[0, 0] < 9, fail, lambda: x)


def collatz(start):
    def step(n, steps, trail):
        n = tf.cond(tf.equal(n % 2, 0), lambda: n // 2, lambda: 3 * n + 1)
        trail = tf.cond(n > 20, lambda: tf.concat([trail, [n]], 0), lambda: trail)
        return n, steps + 1, trail

    shapes = tf.TensorShape([]), tf.TensorShape([]), tf.TensorShape([None])
    return tf.while_loop(lambda n, *_: n > 1, step, (start, 0, tf.zeros([0], tf.int32)), shapes)


def loop_in_branch(x, flag):
    def doubled():
        return tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y * 2 + x), (0, x))[1]

    return tf.cond(flag, doubled, lambda: x - 1)


def cases(x, indices):
    arms = [lambda: x + 1, lambda: x[:2] * 2, lambda: tf.matmul(x, WEIGHTS)]
    return [tf.switch_case(indices[k], arms) for k in range(5)]


def truths(x, count):
    @tf.function(autograph=False)
    def same(y):
        return y

    @tf.function(autograph=False)
    def negated(y):
        return -y

    arms = [f.get_concrete_function(tf.TensorSpec(None)) for f in (same, negated)]
    for arm in arms:
        arm.add_to_graph()
    return [
        raw.ToBool(input=count),
        *(
            raw.If(cond=c, input=[x], Tout=[x.dtype], then_branch=arms[0], else_branch=arms[1])
            for c in (count, count - 3, x, x[:0])
        ),
    ]


def gradient_of_branch(x, flag):
    y = tf.cond(flag, lambda: tf.exp(x) * x, lambda: x * x)
    return tf.gradients(y * y, x)


def in_both_forms(name, function, inputs, **options):
    yield Case(f"{name}_v1", control_flow_v1()(function), inputs, **options)
    yield Case(f"{name}_v2", function, inputs, **options)


test_branches = table_test(
    Case("constant", decided, [ROWS]),
    Case("bare", every_way(bare_switches, (0, 0), (0, 1), (1, 0), (1, 1)), [ROWS, YES, NO]),
    *in_both_forms("shapes", every_way(shapes_differ, (0,), (1,)), [ROWS, YES, NO]),
    *in_both_forms(
        "nested", lambda x: [nested(s * x[k:]) for s in (1, -1) for k in (0, 2)], [ROWS]
    ),
    *in_both_forms(
        "guarded",
        lambda x, i: [guarded_gather(x, i), guarded_gather(x, i + 9)],
        [ROWS, np.int32(2)],
    ),
    *in_both_forms("collatz", collatz, [np.int32(7)]),
    *in_both_forms("loop", every_way(loop_in_branch, (0,), (1,)), [ROWS, YES, NO]),
    Case("cases", cases, [ROWS, np.array([0, 1, 2, 7, -1], np.int32)]),
    Case("truths", truths, [ROWS, np.int32(3)]),
    *in_both_forms(
        "gradient",
        every_way(gradient_of_branch, (0,), (1,)),
        [ROWS, YES, NO],
    ),
    Case("avoided", impossible, [ROWS, NO]),
    Case("not_avoided", impossible, [ROWS, YES], refused_at_run="GatherV2.*out of range"),
    Case("failing", failing_branch, [ROWS], refused_at_run="assertion failed"),
    Case(
        "dead_output",
        lambda x, flag: raw.Switch(data=x, pred=flag)[1],
        [ROWS, NO],
        refused_at_run="dead_output/out0.*not taken",
    ),
    Case(
        "ranks_differ",
        control_flow_v1()(lambda x, flag: tf.cond(flag, lambda: x, lambda: x[0])),
        [ROWS, NO],
        refused_at_compile="Merge.*rank.*--set",
    ),
)
