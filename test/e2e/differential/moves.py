"""The steps that a graph can take. A move looks at its operands, settles its random choices, and
returns a function of tensors. One that does not fit its operands may simply raise."""

import enum
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from differential.dice import Dice
from harness.compare import Array

Function = Callable[..., Any]


class Rounding(enum.Enum):
    """How far two right results may be apart."""

    NONE = enum.auto()
    OF_PEAK = enum.auto()


@dataclass(frozen=True)
class Move:
    choose: Callable[..., Function]
    rounding: Rounding
    # TensorFlow's own kernels disagree on what other ops make of NaN.
    takes_nan: bool

    @functools.cached_property
    def arity(self) -> int:
        return len(inspect.signature(self.choose).parameters) - 1


MOVES: list[Move] = []


def move(
    rounding: Rounding, weight: int = 1, takes_nan: bool = False
) -> Callable[[Function], None]:
    return lambda choose: MOVES.extend([Move(choose, rounding, takes_nan)] * weight)


def rearrangement(weight: int = 1) -> Callable[[Function], None]:
    return move(Rounding.NONE, weight, takes_nan=True)


def need(condition: object) -> None:
    if not condition:
        raise ValueError("the move does not fit")


def disguise(dice: Dice, weights: Array) -> Callable[[], Any]:
    """Weights that a graph computes, or whose elements repeat, are not stored as others are."""
    level = weights.flat[0] if weights.size else np.float32(0)
    first = weights[(slice(1),) * (weights.ndim - 1)]
    forms = (
        lambda: np.full_like(weights, level),
        lambda: tf.fill(weights.shape, level),
        lambda: tf.broadcast_to(first, weights.shape),
        lambda: (
            tf.ones(weights.shape) * tf.sin(tf.range(weights.shape[-1], dtype=tf.float32)) * level
        ),
        lambda: tf.cast(np.int8(weights * 50), tf.float32) / 50,
    )
    return dice.pick(forms) if dice.chance(0.25) else lambda: weights


def broadcastable(dice: Dice, x: Array) -> Array:
    kept = x.shape[dice.between(0, x.ndim) :] if dice.chance(0.5) else x.shape[-1:]
    return dice.floats(*(1 if dice.chance(0.2) else size for size in kept))


@move(Rounding.NONE, 5)
def clamp(dice: Dice, x: Array) -> Function:
    ops: list[Function] = [
        tf.nn.relu,
        tf.nn.relu,
        tf.nn.relu6,
        tf.abs,
        tf.negative,
        tf.floor,
        tf.sign,
    ]
    return dice.pick(ops)


@move(Rounding.OF_PEAK, 3)
def curve(dice: Dice, x: Array) -> Function:
    smooth = tf.tanh, tf.sigmoid, tf.nn.gelu, tf.nn.silu, tf.nn.elu, tf.nn.softplus, tf.sin, tf.exp
    guarded = lambda x: tf.math.rsqrt(x * x + 1), lambda x: tf.math.log1p(tf.abs(x))
    return dice.pick((*smooth, *guarded, tf.nn.leaky_relu, tf.square, tf.math.erf))


@move(Rounding.OF_PEAK, 6, takes_nan=True)
def combine(dice: Dice, x: Array, y: Array) -> Function:
    ops: list[Function] = [tf.add, tf.add, tf.subtract, tf.multiply, tf.math.squared_difference]
    return dice.pick(ops)


@move(Rounding.OF_PEAK, 4)
def affine(dice: Dice, x: Array) -> Function:
    constant = broadcastable(dice, x)
    op = dice.pick((tf.add, tf.multiply, tf.subtract, tf.maximum, lambda x, c: x / (c * c + 1)))
    return (lambda x: op(x, constant)) if dice.chance(0.7) else (lambda x: op(constant, x))


@move(Rounding.OF_PEAK, 3)
def exaggerate(dice: Dice, x: Array) -> Function:
    """One channel meets a constant that no rewrite may treat as a real number."""
    constant = dice.floats(x.shape[-1])
    constant[dice.between(0, constant.size - 1)] = dice.pick((np.inf, -np.inf, 1e20, 1e-30, 0))
    op = dice.pick((tf.multiply, tf.multiply, tf.add, tf.divide))
    return lambda x: op(x, constant)


@move(Rounding.NONE, 2)
def choose(dice: Dice, x: Array, y: Array) -> Function:
    return dice.pick((tf.maximum, tf.minimum, lambda x, y: tf.where(x > 0.25, y, -x)))


@move(Rounding.NONE)
def through_integers(dice: Dice, x: Array) -> Function:
    kind = dice.pick((tf.int8, tf.int16, tf.int32, tf.int64))
    op, divisor = (
        dice.pick((tf.math.floormod, tf.math.floordiv, tf.multiply)),
        dice.pick((-3, 2, 5)),
    )
    need(np.abs(x).max(initial=0) < 6)
    return lambda x: tf.cast(op(tf.cast(x * 4, kind), tf.constant(divisor, kind)), tf.float32)


@rearrangement(4)
def transpose(dice: Dice, x: Array) -> Function:
    return functools.partial(tf.transpose, perm=dice.order(x.ndim))


@rearrangement(5)
def reshape(dice: Dice, x: Array) -> Function:
    axis, shape = dice.axis(x), list(x.shape)
    if dice.chance(0.3):
        return functools.partial(tf.expand_dims, axis=dice.between(0, x.ndim))
    if dice.chance(0.3):
        return lambda x: tf.reshape(x, tf.concat([tf.shape(x)[:axis], [-1]], 0))
    if dice.chance(0.5):
        part = dice.pick([n for n in range(1, shape[axis] + 1) if shape[axis] % n == 0])
        shape[axis : axis + 1] = [part, -1]
    else:
        shape = [shape[n] for n in dice.order(x.ndim)]
        shape[axis] = -1
    return functools.partial(tf.reshape, shape=shape)


@rearrangement(4)
def cut(dice: Dice, x: Array) -> Function:
    def piece(size: int) -> slice | int:
        if dice.chance(0.1):
            return dice.between(-size, size - 1)
        start, stop = dice.pick((None, None, 1, 2, -2)), dice.pick((None, None, -1, 3, size // 2))
        return slice(start, stop, dice.pick((1, 1, 2, 3, -1)))

    pieces = tuple(piece(size) if dice.chance(0.5) else slice(None) for size in x.shape)
    need(x[pieces].size or dice.chance(0.1))
    return lambda x: x[pieces]


@rearrangement(3)
def pad(dice: Dice, x: Array) -> Function:
    margins = [[dice.pick((0, 0, 1, 2)), dice.pick((0, 0, 1))] for _ in x.shape]
    if x.ndim == 4 and dice.chance(0.7):
        margins[0] = margins[3] = [0, 0]
    mode, value = dice.pick(("CONSTANT", "CONSTANT", "REFLECT", "SYMMETRIC")), dice.pick((0, 0, -1))
    return lambda x: tf.pad(x, margins, mode, value)


@rearrangement(5)
def join(dice: Dice, x: Array, y: Array) -> Function:
    op, axis = dice.pick((tf.concat, tf.concat, tf.stack)), dice.pick((-1, dice.axis(x)))
    picks = dice.pick(((0, 1), (1, 0), (0, 1, 0)))
    return lambda *both: op([both[n] for n in picks], axis)


@rearrangement(3)
def shuffle(dice: Dice, x: Array) -> Function:
    axis, shift = dice.axis(x), dice.between(-3, 3)
    rows = dice.indices(max(x.shape[axis], 1), dice.between(1, 9))
    copies = [dice.pick((1, 1, 2)) for _ in x.shape]
    return dice.pick(
        (
            lambda x: tf.reverse(x, [axis]),
            lambda x: tf.roll(x, shift, axis),
            lambda x: tf.gather(x, rows, axis=axis),
            lambda x: tf.tile(x, copies),
            lambda x: tf.concat(tf.split(x, 2, axis)[::-1], axis),
            lambda x: tf.nn.depth_to_space(x, 2),
            lambda x: tf.nn.space_to_depth(x, 2),
            lambda x: tf.linalg.band_part(x, 1, -1),
        )
    )


@move(Rounding.NONE, 2)
def by_data(dice: Dice, x: Array) -> Function:
    axis, count = dice.axis(x), dice.between(1, 4)
    return dice.pick(
        (
            lambda x: tf.gather_nd(x, tf.where(x > 0.5)),
            lambda x: tf.math.top_k(x, count).values,
            lambda x: tf.sort(x, -1),
            lambda x: tf.one_hot(tf.argmax(x, axis), 5),
            lambda x: tf.unique(tf.reshape(tf.floor(x * 2), [-1])).y,
        )
    )


@move(Rounding.OF_PEAK, 2)
def scatter(dice: Dice, x: Array) -> Function:
    bins = dice.between(1, 6)
    rows, base = dice.indices(bins, x.shape[0]), dice.floats(bins, *x.shape[1:])
    if dice.chance(0.5):
        return lambda x: tf.math.unsorted_segment_sum(x, rows, bins)
    return lambda x: tf.tensor_scatter_nd_add(base, rows[:, None], x)


@move(Rounding.OF_PEAK, 4)
def reduce(dice: Dice, x: Array) -> Function:
    op = dice.pick((tf.reduce_sum, tf.reduce_mean, tf.reduce_mean, tf.reduce_max, tf.reduce_min))
    return functools.partial(op, axis=dice.axes(x), keepdims=dice.chance(0.6))


@move(Rounding.OF_PEAK, 3)
def normalize(dice: Dice, x: Array) -> Function:
    axis, statistics = dice.pick((-1, dice.axis(x))), dice.floats(4, x.shape[-1])
    statistics[3] += 2

    def layer(x: tf.Tensor) -> tf.Tensor:
        mean, variance = tf.nn.moments(x, [axis], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 0.1) * statistics[0]

    def batch(x: tf.Tensor) -> tf.Tensor:
        return tf.compat.v1.nn.fused_batch_norm(x, *statistics, is_training=False)[0]

    need(x.size)
    scan = functools.partial(tf.cumsum, axis=axis, reverse=dice.chance(0.5))
    return dice.pick((layer, batch, batch, tf.nn.softmax, tf.nn.log_softmax, scan))


@move(Rounding.OF_PEAK, 5, takes_nan=True)
def dense(dice: Dice, x: Array) -> Function:
    weights, is_flipped = dice.weights(x.shape[-1], dice.width()), dice.chance(0.3)
    factor = disguise(dice, weights.T if is_flipped else weights)
    return lambda x: tf.matmul(x, factor(), transpose_b=is_flipped)


@move(Rounding.OF_PEAK, 4, takes_nan=True)
def product(dice: Dice, x: Array, y: Array) -> Function:
    return functools.partial(tf.matmul, transpose_a=dice.chance(0.4), transpose_b=dice.chance(0.6))


@move(Rounding.OF_PEAK, 14, takes_nan=True)
def convolve(dice: Dice, x: Array) -> Function:
    need(x.ndim == 4 and x.shape[-1] and x.shape[1] and x.shape[2])
    window = dice.pick(((1, 1), (1, 1), (3, 3), (3, 3), (3, 3), (5, 5), (1, 3), (2, 2), (7, 1)))
    stride, padding = dice.pick((1, 1, 1, 2)), dice.pick(("SAME", "SAME", "VALID"))
    need(padding == "SAME" or (x.shape[1] >= window[0] and x.shape[2] >= window[1]))
    if dice.chance(0.3):
        taps = disguise(dice, dice.floats(*window, x.shape[-1], dice.pick((1, 1, 2))) / window[0])
        return lambda x: tf.nn.depthwise_conv2d(x, taps(), [1, stride, stride, 1], padding)
    weights = disguise(dice, dice.weights(*window, x.shape[-1], dice.width()))
    dilation = 2 if stride == 1 and padding == "SAME" and dice.chance(0.15) else 1
    return lambda x: tf.nn.conv2d(x, weights(), stride, padding, dilations=dilation)


@move(Rounding.OF_PEAK, 5)
def resample(dice: Dice, x: Array) -> Function:
    need(x.ndim == 4 and x.size)
    window, stride = dice.pick((2, 3)), dice.pick((1, 2))
    size, method = [dice.between(1, 12), dice.between(1, 12)], dice.pick(("bilinear", "nearest"))
    weights = dice.weights(window, window, dice.pick((1, 8, 17)), x.shape[-1])
    enlarged = [x.shape[0], 2 * x.shape[1], 2 * x.shape[2], weights.shape[2]]
    return dice.pick(
        (
            lambda x: tf.nn.max_pool2d(x, window, stride, "SAME"),
            lambda x: tf.nn.avg_pool2d(x, window, stride, "SAME"),
            lambda x: tf.image.resize(x, size, method),
            lambda x: tf.nn.conv2d_transpose(x, weights, enlarged, 2, "SAME"),
        )
    )


@move(Rounding.OF_PEAK)
def transform(dice: Dice, x: Array) -> Function:
    length = dice.pick((4, 6, 16, 30, 64))
    need(x.size and x.ndim < 4)
    return lambda x: tf.abs(tf.signal.rfft(x, [length]))


@move(Rounding.OF_PEAK, 3)
def branch(dice: Dice, x: Array, y: Array) -> Function:
    need(x.ndim == y.ndim)
    taken: Function = dice.pick(
        (lambda x, y: x, lambda x, y: tf.tanh(x) * 2, lambda x, y: tf.stack([x])[0])
    )
    return lambda x, y: tf.cond(tf.reduce_sum(y) > 0, lambda: taken(x, y), lambda: y - 1)


@move(Rounding.OF_PEAK, 4)
def loop(dice: Dice, x: Array, y: Array) -> Function:
    rounds, width = dice.between(0, 3), x.shape[-1]
    weights, inner = dice.weights(width, width) / 2, dice.weights(width, width)

    def swap(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        step = lambda i, a, b: (i + 1, b, tf.tanh(a + b))  # noqa: E731
        return tf.while_loop(lambda i, *_: i < rounds, step, (0, x + 0 * y, y + 0 * x))[1]

    def recur(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        return tf.scan(lambda h, row: tf.tanh(h @ weights + row @ inner), x, x[0] * 0)

    def grow(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        step = lambda i, a: (i + 1, tf.concat([a, a[:1] * 0.5], 0))  # noqa: E731
        shapes = tf.TensorShape([]), tf.TensorShape([None] * len(x.shape))
        return tf.while_loop(lambda i, _: i < rounds, step, (0, x), shapes)[1]

    need(x.size)
    return dice.pick((swap, recur, recur, grow))
