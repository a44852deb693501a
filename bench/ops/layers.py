"""The layers of networks with their gradients, and ops on pictures."""

import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from bench.ops.table import Op, distinct, floats, ints, octets
from harness.compare import Array

MAPS = 14, 112
PICTURES = 64, 600
Layer = Callable[..., tf.Tensor]


def gradient(layer: Layer, number: int = 0) -> Layer:
    """Of the sum of squares, so that the layer's result is needed too."""
    return lambda *inputs: tf.gradients(tf.nn.l2_loss(layer(*inputs)), inputs[number])[0]


def convolve(x: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    return tf.nn.convolution(x, kernel, padding="SAME")


def depthwise(x: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    return tf.nn.depthwise_conv2d(x, kernel, [1, 1, 1, 1], "SAME")


def transposed(x: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    shape = [1, 2 * x.shape[1], 2 * x.shape[2], kernel.shape[2]]
    return tf.nn.conv2d_transpose(x, kernel, shape, 2)


def max_pool(x: tf.Tensor) -> tf.Tensor:
    return tf.nn.max_pool2d(x, 3, 2, "SAME")


def average_pool(x: tf.Tensor) -> tf.Tensor:
    return tf.nn.avg_pool2d(x, 3, 1, "SAME")


def batch_norm(x: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    return tf.compat.v1.nn.fused_batch_norm(x, scale, scale)[0]


def attention(query: tf.Tensor, key: tf.Tensor, value: tf.Tensor) -> tf.Tensor:
    return tf.nn.softmax(tf.matmul(query, key, transpose_b=True) / 8) @ value


def ctc_loss(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    lengths = tf.fill([logits.shape[1]], logits.shape[0])
    return tf.compat.v1.nn.ctc_loss(tf.sparse.from_dense(labels), logits, lengths)


def resize(method: str, factor: float, antialias: bool = False) -> Layer:
    return lambda x: tf.image.resize(
        x, [int(factor * size) for size in x.shape[1:3]], method, antialias=antialias
    )


def rotate(x: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.ImageProjectiveTransformV3(
        images=x,
        transforms=[[0.875, -0.5, 20.25, 0.5, 0.875, -10.25, 0, 0]],
        output_shape=x.shape[1:3],
        fill_value=0.0,
        interpolation="BILINEAR",
    )


def scores(*shape: int) -> Array:
    """Scores without ties, which TensorFlow breaks in no fixed order."""
    count = math.prod(shape)
    return (distinct(count, count) / count).astype(np.float32).reshape(shape)


def boxes(*shape: int) -> Array:
    corners = floats(*shape, 2, low=0, high=0.8)
    return np.concatenate([corners, corners + floats(*shape, 2, low=0.05, high=0.2)], -1)


def picture(side: int) -> list[Array]:
    return [floats(1, side, side, 3, low=0)]


def features(side: int) -> list[Array]:
    return [floats(1, side, side, 64)]


OPS = [
    Op("conv 3x3", convolve, lambda n: [*features(n), floats(3, 3, 64, 64)], MAPS),
    Op("conv 3x3, 3 to 3", convolve, lambda n: [*picture(n), floats(3, 3, 3, 3)], PICTURES),
    Op("conv 9x9, 1 to 1", convolve, lambda n: [floats(1, n, n, 1), floats(9, 9, 1, 1)], PICTURES),
    Op("conv 3x3, 64 to 1", convolve, lambda n: [*features(n), floats(3, 3, 64, 1)], MAPS),
    Op("conv 1-D", convolve, lambda n: [floats(1, n, 64), floats(7, 64, 64)], (100, 8000)),
    Op("conv 3-D", convolve, lambda n: [floats(1, n, n, n, 16), floats(3, 3, 3, 16, 16)], (8, 40)),
    Op("conv grouped", convolve, lambda n: [*features(n), floats(3, 3, 4, 64)], MAPS),
    Op(
        "conv dilated",
        lambda x, k: tf.nn.atrous_conv2d(x, k, 4, "SAME"),
        lambda n: [*features(n), floats(3, 3, 64, 64)],
        MAPS,
    ),
    Op("conv transposed", transposed, lambda n: [*features(n), floats(4, 4, 32, 64)], MAPS),
    Op(
        "conv, input gradient",
        gradient(convolve),
        lambda n: [*features(n), floats(3, 3, 64, 64)],
        MAPS,
    ),
    Op(
        "conv, filter gradient",
        gradient(convolve, 1),
        lambda n: [*features(n), floats(3, 3, 64, 64)],
        MAPS,
    ),
    Op("depthwise", depthwise, lambda n: [*features(n), floats(3, 3, 64, 1)], MAPS),
    Op("depthwise, 3 channels", depthwise, lambda n: [*picture(n), floats(5, 5, 3, 1)], PICTURES),
    Op(
        "depthwise, filter gradient",
        gradient(depthwise, 1),
        lambda n: [*features(n), floats(3, 3, 64, 1)],
        MAPS,
    ),
    Op("sobel", tf.image.sobel_edges, picture, PICTURES),
    Op("max pool", max_pool, features, MAPS),
    Op("max pool, 3 channels", max_pool, picture, PICTURES),
    Op("max pool, gradient", gradient(max_pool), features, MAPS),
    Op("average pool", average_pool, features, MAPS),
    Op("average pool, gradient", gradient(average_pool), features, MAPS),
    Op(
        "dilation",
        lambda x, k: tf.nn.dilation2d(x, k, [1] * 4, "SAME", "NHWC", [1] * 4),
        lambda n: [*picture(n), floats(3, 3, 3)],
        PICTURES,
    ),
    Op("batch norm, training", batch_norm, lambda n: [floats(4, n, n, 64), floats(64)], MAPS),
    Op("local response norm", tf.nn.local_response_normalization, features, MAPS),
    Op("attention", attention, lambda n: [floats(8, n, 64) for _ in range(3)], (64, 1500)),
    Op(
        "ctc loss",
        ctc_loss,
        lambda n: [floats(n, 16, 40), ints(16, n // 5, low=1, high=39)],
        (30, 300),
    ),
    *(
        Op(f"{verb} {method}", resize(method, factor), picture, PICTURES)
        for method in ("nearest", "bilinear", "bicubic", "area", "lanczos3")
        for verb, factor in (("enlarge", 1.7), ("shrink", 0.4))
    ),
    Op("shrink with antialiasing", resize("bilinear", 0.3, True), picture, PICTURES),
    Op("shrink bytes", resize("bilinear", 0.4), lambda n: [octets(1, n, n, 3)], PICTURES),
    Op("enlarge features", resize("bilinear", 2), features, MAPS),
    Op("enlarge a mask", resize("bilinear", 4), lambda n: [floats(1, n, n, 1)], (32, 256)),
    Op(
        "crop and resize",
        lambda x, b: tf.image.crop_and_resize(x, b, [0] * b.shape[0], [14, 14]),
        lambda n: [*features(50), boxes(n)],
        (5, 300),
    ),
    Op("rotate", rotate, picture, PICTURES),
    Op(
        "patches",
        lambda x: tf.image.extract_patches(x, [1, 8, 8, 1], [1, 4, 4, 1], [1] * 4, "VALID"),
        picture,
        PICTURES,
    ),
    Op("to grey", tf.image.rgb_to_grayscale, picture, PICTURES),
    Op("to HSV", tf.image.rgb_to_hsv, picture, PICTURES),
    Op("adjust hue", lambda x: tf.image.adjust_hue(x, 0.2), picture, PICTURES),
    Op("adjust contrast", lambda x: tf.image.adjust_contrast(x, 1.5), picture, PICTURES),
    Op("standardize", tf.image.per_image_standardization, picture, PICTURES),
    Op(
        "nms",
        lambda b, s: tf.image.non_max_suppression(b, s, 100, 0.3),
        lambda n: [boxes(n), floats(n)],
        (300, 20_000),
    ),
    Op(
        "combined nms",
        lambda b, s: tf.image.combined_non_max_suppression(b, s, 100, 100),
        lambda n: [boxes(1, n, 1), scores(1, n, 90)],
        (100, 1917),
    ),
    Op("blur 11x11", depthwise, lambda n: [floats(1, n, n, 3), floats(11, 11, 3, 1)], (64, 256)),
    Op("depthwise 13x13", depthwise, lambda n: [*features(n), floats(13, 13, 64, 1)], (14, 56)),
]
