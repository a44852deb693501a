"""Loop optimizations keep results correct: batching work across iterations, and hoisting."""

import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.table import Case, table_test

draw = Draw()
FEED, ECHO, BIAS = draw.floats(5, 7), draw.floats(7, 7) / 4, draw.floats(7)
BOTH = np.concatenate([FEED, ECHO, FEED])
# So wide that a block holds only a few iterations.
WIDE = draw.floats(5, 40000)
FILTER = draw.floats(3, 8, 3) / 4


def recur(x, feed, first=0, stride=1, goes_on=None):
    """The last state and the sum of all, where `feed` gives the input's share at a time."""

    def step(time, h, total):
        h = tf.tanh(feed(time, h) + h @ ECHO)
        return time + stride, h, total + h

    goes_on = goes_on or (lambda time, *_: time < tf.shape(x)[0])
    h = tf.zeros([tf.shape(x)[1], 7])
    return tf.while_loop(goes_on, step, (first, h, h))[1:]


def forwards(x):
    return recur(x, lambda time, _: x[time] @ FEED + BIAS)


@control_flow_v1()
def backwards(x):
    last = tf.shape(x)[0] - 1
    return recur(x, lambda time, _: x[time] @ FEED, last, -2, lambda time, *_: time >= 0)


def until(x, count):
    return recur(x, lambda time, _: x[time] @ FEED, goes_on=lambda time, *_: time < count)


@control_flow_v1()
def until_longest(x, lengths):
    return until(x, tf.reduce_max(lengths))


def round_and_round(x):
    return recur(x, lambda time, _: x[time % 3] @ FEED, goes_on=lambda time, *_: time < 8)


def shared_product(x):
    def feed(time, h):
        first, second = x[time] @ FEED, tf.sin(x[time]) @ FEED
        return (first + second) * h + tf.nn.relu(second @ ECHO) * second

    return recur(x, feed)


def looked_up(x, ids):
    """The ids of iterations that never run are out of range."""
    return recur(
        x, lambda time, _: tf.gather(x, ids[time]) @ FEED, goes_on=lambda time, *_: time < 2
    )


def joined(x):
    return recur(x, lambda time, h: tf.concat([x[time], h, x[0]], 1) @ BOTH)


def joined_inputs(x):
    return recur(x, lambda time, _: tf.concat([x[0], x[time]], 1) @ BOTH[:10])


def convolved(x):
    def step(time, h):
        return time + 1, tf.tanh(tf.nn.conv1d(tf.concat([x[time], h], 2), FILTER, 1, "SAME"))

    x = tf.ensure_shape(x, [None, None, None, 5])
    return tf.while_loop(lambda time, _: time < 4, step, (0, x[0, :, :, :3]))[1]


def several_blocks(x):
    return recur(x, lambda time, h: (x[time] @ WIDE * h[:, :1] + x[time, :, :1])[:, ::5715])


def nested(x):
    return recur(x, lambda time, h: recur(x, lambda inner, _: (x[inner] + x[time]) @ FEED)[0] * h)


def keys(x, weights, count):
    def feed(_, h):
        scores = tf.nn.softmax(x[0] @ weights)
        return scores * h + tf.reduce_sum(scores) + scores

    return recur(x, feed, goes_on=lambda time, *_: time < count)


def unrolled(times, axis=0, joins=False):
    def run(x):
        x = tf.ensure_shape(x, [6, None, 5] if axis == 0 else [None, 6, 5])
        steps = tf.unstack(x, axis=axis)
        h = tf.ones([tf.shape(x)[1 - axis], 7])
        for time in times:
            if joins:
                h = tf.tanh(tf.concat([steps[time], h], 1) @ BOTH[:12])
            else:
                h = tf.tanh(steps[time] @ FEED + h @ ECHO)
        return h

    return run


STEPS = draw.floats(6, 2, 5)

test_products_ahead = table_test(
    Case("forwards", forwards, [STEPS]),
    Case("one_row", forwards, [draw.floats(9, 1, 5)]),
    Case("one_round", forwards, [draw.floats(1, 1, 5)]),
    Case("no_rows", forwards, [draw.floats(3, 0, 5)]),
    Case("no_rounds", forwards, [draw.floats(0, 2, 5)]),
    Case("backwards", backwards, [draw.floats(7, 3, 5)]),
    Case("ends_early", until, [STEPS, np.int32(2)]),
    Case("never_starts", until, [STEPS, np.int32(-1)]),
    Case("until_longest", until_longest, [STEPS, np.int32([3, 5])]),
    Case("round_and_round", round_and_round, [STEPS]),
    Case("shared_product", shared_product, [STEPS]),
    Case("looked_up", looked_up, [STEPS, np.int32([5, 0, 99, -7])]),
    Case("joined", joined, [STEPS]),
    Case("joined_inputs", joined_inputs, [STEPS]),
    Case("convolved", convolved, [draw.floats(4, 2, 6, 5)]),
    Case("several_blocks", several_blocks, [draw.floats(11, 3, 5) / 4]),
    Case("nested", nested, [STEPS]),
    Case("runs_off_the_end", until, [STEPS, np.int32(7)], refused_at_run="StridedSlice"),
)

test_invariants = table_test(
    Case("keys", keys, [STEPS, FEED, np.int32(3)]),
    Case(
        "unfit_but_unused",
        keys,
        [STEPS, FEED[:2], np.int32(0)],
        only_dynamic="TensorFlow will not build it",
    ),
)

test_unrolled = table_test(
    Case("forwards", unrolled(range(6)), [STEPS]),
    Case("backwards", unrolled(range(5, 0, -1), axis=1), [draw.floats(3, 6, 5)]),
    Case("joined", unrolled(range(1, 6), joins=True), [STEPS]),
    Case("uneven", unrolled([0, 1, 3, 4, 5]), [STEPS]),
    Case("repeated", unrolled([2, 2, 2, 2], joins=True), [STEPS]),
    Case("no_rows", unrolled(range(6)), [draw.floats(6, 0, 5)]),
)
