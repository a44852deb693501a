"""Moves through the op families that networks use less, and through other element types."""

import functools

import numpy as np
import tensorflow as tf

from differential.dice import Dice
from differential.moves import MOVES, Function, Rounding, move, need
from harness.compare import Array


def can_be_squared(x: Array) -> bool:
    """What TensorFlow makes of an infinity in a complex number or a pivot depends on its place."""
    return bool(np.abs(x).max() < 1e18)


def exact_steps(dice: Dice, x: Array) -> list[Function]:
    axis, order = dice.axis(x), dice.order(x.ndim)
    return [
        lambda x: tf.transpose(x, order),
        lambda x: tf.concat([x, tf.reverse(x, [axis])[:1]], 0),
        lambda x: tf.pad(x, [[1, 2]] * len(order)),
        lambda x: tf.gather(x, [0, 0], axis=axis),
        lambda x: tf.where(tf.equal(x, x[..., :1]), x[:1], tf.zeros_like(x)),
    ]


@move(Rounding.NONE, 4)
def in_integers(dice: Dice, x: Array) -> Function:
    need(x.size and np.abs(x).max() < 6)
    kind, axis = dice.pick((tf.uint8, tf.int8, tf.int16, tf.int32, tf.int64)), dice.axis(x)
    step: Function = dice.pick(
        (
            *exact_steps(dice, x),
            lambda x: tf.reduce_sum(x, axis),
            lambda x: tf.reduce_max(x, axis),
            lambda x: tf.cumsum(x, axis, exclusive=True),
            lambda x: tf.matmul(x, x, transpose_b=True),
            lambda x: tf.bitwise.bitwise_xor(x * x, tf.bitwise.right_shift(x, 1)),
            lambda x: tf.argsort(x, stable=True),
            lambda x: tf.math.bincount(tf.abs(tf.cast(tf.reshape(x, [-1]), tf.int32))),
        )
    )
    return lambda x: tf.cast(step(tf.cast(tf.cast(x * 4, tf.int32), kind)), tf.float32)


@move(Rounding.NONE, 2)
def in_narrow_types(dice: Dice, x: Array) -> Function:
    need(x.size)
    step, axis = dice.pick(exact_steps(dice, x)), dice.axis(x)
    narrow: Function = dice.pick(
        (
            lambda x: step(tf.cast(x, tf.float16)),
            lambda x: step(tf.cast(x, tf.bfloat16)),
            lambda x: step(x > 0.25),
            lambda x: tf.reduce_any(x > 0.75, axis),
            lambda x: tf.reduce_all((x > -0.75) | (x < -0.875), axis),
        )
    )
    return lambda x: tf.cast(narrow(x), tf.float32)


@move(Rounding.OF_PEAK, 3)
def in_wide_types(dice: Dice, x: Array) -> Function:
    need(x.size)
    axis, weights = dice.axis(x), dice.weights(x.shape[-1], dice.width())
    step: Function = dice.pick(
        (
            *exact_steps(dice, x),
            lambda x: tf.reduce_mean(x * x, axis),
            lambda x: tf.matmul(x, tf.cast(weights, x.dtype)),
            lambda x: tf.exp(x) / (x * x + 9),
        )
    )
    if dice.chance(0.5):
        return lambda x: tf.cast(step(tf.cast(x, tf.float64)), tf.float32)
    need(can_be_squared(x))
    return lambda x: tf.math.imag(step(tf.complex(x, 0.5 - x)))


@move(Rounding.OF_PEAK, 8)
def gradient(dice: Dice, x: Array) -> Function:
    names = {"convolve", "resample", "dense", "normalize", "reduce", "cut", "pad", "volume"}
    forward = dice.pick([m for m in MOVES if m.choose.__name__ in names]).choose(dice, x)

    def backward(x: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = forward(x)
        return tf.convert_to_tensor(tape.gradient(y, x, tf.sin(y)))

    need(x.size and np.size(forward(tf.constant(x))))
    return backward


@move(Rounding.OF_PEAK, 3)
def volume(dice: Dice, x: Array) -> Function:
    need(x.ndim in (3, 5) and x.size)
    window = [dice.between(1, min(3, size)) for size in x.shape[1:-1]]
    stride, padding = [dice.pick((1, 1, 2)) for _ in window], dice.pick(("SAME", "VALID"))
    weights = dice.weights(*window, x.shape[-1], dice.width())
    # TensorFlow's eager gradients fail without one.
    layout = "NWC" if x.ndim == 3 else "NDHWC"
    return dice.pick(
        (
            lambda x: tf.nn.convolution(x, weights, stride, padding, layout),
            lambda x: tf.nn.max_pool(x, window, stride, padding, layout),
            lambda x: tf.nn.avg_pool(x, window, stride, padding, layout),
        )
    )


@move(Rounding.OF_PEAK, 4)
def picture(dice: Dice, x: Array) -> Function:
    need(x.ndim == 4 and x.size)
    size, method = [dice.between(1, 9), dice.between(1, 9)], dice.pick(("bicubic", "area"))
    window, stride = [1, dice.between(1, 3), dice.between(1, 3), 1], [1, dice.between(1, 2), 1, 1]
    boxes, owners = dice.floats(3, 4) * 0.7 + 0.5, dice.indices(x.shape[0], 3)
    taps = dice.floats(*window[1:3], x.shape[-1])
    return dice.pick(
        (
            lambda x: tf.image.resize(x, size, method),
            lambda x: tf.image.crop_and_resize(x, boxes, owners, size),
            lambda x: tf.image.extract_patches(x, window, stride, [1] * 4, "SAME"),
            lambda x: tf.nn.dilation2d(x, taps, stride, "SAME", "NHWC", [1] * 4),
            lambda x: tf.nn.lrn(x, size[0], alpha=0.1),
            lambda x: tf.image.adjust_contrast(x, 1.5),
            lambda x: tf.space_to_batch(x, [2, 1], [[1, 0], [0, 1]]),
        )
    )


@move(Rounding.OF_PEAK, 3)
def contract(dice: Dice, x: Array, y: Array) -> Function:
    letters = iter("abcdefghij")
    left = [next(letters) for _ in x.shape]
    right: list[str] = []
    for size in y.shape:
        alike = [n for n, own in zip(left, x.shape, strict=True) if own == size and n not in right]
        right.append(dice.pick(alike) if alike else next(letters))
    sizes = dict(zip(left + right, x.shape + y.shape, strict=True))
    kept = [sorted(sizes)[n] for n in dice.order(len(sizes)) if dice.chance(0.6)]
    need(np.prod(list(sizes.values())) < 4e6)
    return functools.partial(tf.einsum, "{},{}->{}".format(*map("".join, (left, right, kept))))


@move(Rounding.OF_PEAK, 3)
def matrix(dice: Dice, x: Array) -> Function:
    need(x.ndim >= 2 and x.size and x.shape[-2] < 20 and can_be_squared(x))
    band = dice.between(1 - x.shape[-2], x.shape[-1] - 1)

    def definite(x: tf.Tensor) -> tf.Tensor:
        return tf.matmul(x, x, transpose_b=True) / 16 + tf.eye(tf.shape(x)[-2])

    return dice.pick(
        (
            lambda x: tf.linalg.diag_part(x, k=band),
            lambda x: tf.linalg.set_diag(x, -tf.linalg.diag_part(x, k=band), k=band),
            lambda x: tf.linalg.cholesky(definite(x)),
            lambda x: tf.linalg.solve(definite(x), x),
            lambda x: tf.linalg.triangular_solve(definite(x), x),
            lambda x: tf.linalg.slogdet(definite(x))[1],
            lambda x: tf.linalg.eigvalsh(definite(x)),
            lambda x: tf.linalg.svd(x, compute_uv=False),
        )
    )


@move(Rounding.OF_PEAK, 4)
def by_rows(dice: Dice, x: Array) -> Function:
    need(x.size)
    count = x.shape[0]
    groups, rows = np.sort(dice.indices(4, count)), dice.indices(count, count)
    lengths = dice.indices(x.shape[-1] + 1, count)

    def restitch(x: tf.Tensor) -> tf.Tensor:
        places = tf.dynamic_partition(tf.range(count), rows % 2, 2)
        first, second = tf.dynamic_partition(x, rows % 2, 2)
        return tf.dynamic_stitch(places, [first, -second])

    return dice.pick(
        (
            restitch,
            lambda x: tf.math.segment_max(x, groups),
            lambda x: tf.math.segment_mean(x, groups),
            lambda x: tf.sparse.segment_sqrt_n(x, rows, groups),
            lambda x: tf.tensor_scatter_nd_max(x, rows[:, None], -x),
            lambda x: tf.tensor_scatter_nd_update(x, rows[:1, None], x[-1:] * 2) + x,
            lambda x: tf.reverse_sequence(x, lengths, seq_axis=-1),
            lambda x: tf.gather(x, lengths[:, None] // 2, axis=-1, batch_dims=1),
            lambda x: tf.repeat(x, rows % 3, axis=0),
            lambda x: tf.map_fn(lambda row: row - tf.reduce_mean(row), x),
        )
    )


@move(Rounding.OF_PEAK, 4)
def statistics(dice: Dice, x: Array) -> Function:
    need(x.size)
    axis, edges = dice.axis(x), sorted(dice.floats(dice.between(1, 9)).tolist())
    return dice.pick(
        (
            lambda x: tf.reduce_logsumexp(x, axis),
            lambda x: tf.reduce_prod(1 + x / 8, axis),
            lambda x: tf.math.cumprod(1 + x / 8, axis),
            lambda x: tf.math.l2_normalize(x, axis),
            lambda x: tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(-x), x),
            lambda x: tf.cast(tf.argmin(x, axis), tf.float32),
            lambda x: tf.cast(tf.raw_ops.Bucketize(input=x, boundaries=edges), tf.float32),
            lambda x: tf.quantization.fake_quant_with_min_max_args(x, -1, 1.5, 4),
            lambda x: x + tf.random.stateless_uniform(tf.shape(x), [axis, 7]),
            lambda x: tf.math.lgamma(x * x + 1) + tf.atan2(x, 0.5),
        )
    )


@move(Rounding.OF_PEAK, 2)
def sparse(dice: Dice, x: Array) -> Function:
    need(x.size and x.ndim)
    axis, weights = dice.axis(x), dice.weights(x.shape[-1], dice.width())
    step: Function = dice.pick(
        (
            lambda x: tf.sparse.sparse_dense_matmul(x, weights),
            lambda x: tf.sparse.reduce_sum(x, axis),
            lambda x: tf.sparse.to_dense(tf.sparse.transpose(x)),
        )
    )
    return lambda x: step(tf.sparse.from_dense(tf.nn.relu(x - 0.25)))
