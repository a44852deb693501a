"""Skipping unread elements, concatenating in place and tiling layers keep results correct."""

import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()


def weights(*shape):
    """The same for each trace of a case, and small enough that values stay near 1."""
    values = np.random.default_rng(shape).standard_normal(shape)
    return (values / np.sqrt(np.prod(shape[:-1]))).astype(np.float32)


def conv(x, inputs, outputs, size=1, stride=1, padding="SAME"):
    sums = tf.nn.conv2d(x, weights(size, size, inputs, outputs), stride, padding)
    return tf.nn.relu(tf.nn.bias_add(sums, weights(outputs)))


def depthwise(x, channels, size=3, stride=1, padding="SAME"):
    taps = weights(size, size, channels).reshape(size, size, channels, 1)
    return tf.nn.relu6(tf.nn.depthwise_conv2d(x, taps, [1, stride, stride, 1], padding) + 0.5)


def strided_after_residual(x):
    block = tf.nn.relu(conv(conv(x, 8, 4, 3), 4, 8) + x)
    return conv(block, 8, 5, stride=2), conv(block, 8, 6, stride=2, padding="VALID")


def two_phases(x):
    y = conv(x, 8, 8, 3)
    return y[:, 1::4], y[:, 3::4, :2]


def padded_stride(x):
    return tf.pad(conv(x, 8, 8), [[0, 0], [1, 4], [2, 0], [0, 0]])[:, ::3, ::3]


def one_token(x, token):
    y = tf.tanh(tf.tensordot(x, weights(6, 40), 1))
    return (y - tf.reduce_mean(y, -1, keepdims=True))[:, token]


IMAGES = [draw.floats(2, 9, 10, 8)]
TOKENS = [draw.floats(2, 7, 6)]

test_unread = table_test(
    Case("strided_after_residual", strided_after_residual, IMAGES),
    Case("two_phases", two_phases, IMAGES),
    Case("padded_stride", padded_stride, IMAGES),
    Case("crop", lambda x: conv(x, 8, 4, 3)[:, 2:5, -3:], IMAGES),
    Case("crop_to_nothing", lambda x: conv(x, 8, 4, 3)[:, 12:15], IMAGES),
    Case("backwards", lambda x: conv(x, 8, 4)[:, ::-2], IMAGES),
    Case("whole_panels", lambda x: conv(x, 8, 50)[..., 16:35], IMAGES),
    Case("split_panels", lambda x: conv(x, 8, 50)[..., 5:20], IMAGES),
    Case("first_token", lambda x: one_token(x, 0), TOKENS),
    Case("last_token", lambda x: one_token(x, -1), TOKENS),
    Case(
        "unread_bad_index",
        lambda table, ids: (rows := tf.gather(table, ids))[0] + rows[1],
        [draw.floats(4, 3), np.array([0, 1, 9], np.int32)],
        refused_at_run="out of range",
    ),
)


def skip_connection(x):
    skip = conv(x, 8, 16, 3)
    low = conv(tf.nn.max_pool2d(skip, 2, 2, "VALID"), 16, 8)
    shape = tf.shape(low) * [1, 2, 2, 2]
    up = tf.nn.conv2d_transpose(low, weights(2, 2, 16, 8), shape, 2) + weights(16)
    return conv(tf.concat([up, skip], 3), 32, 4, 3)


def dense_block(x):
    x = conv(x, 8, 8)
    for channels in (8, 20, 32):
        x = tf.concat([x, conv(conv(x, channels, 9), 9, 12, 3)], 3)
    return x


def piece_read_last(x):
    piece = conv(x, 8, 8)
    whole = tf.concat([conv(x, 8, 8, 3), piece], 1)
    return whole, piece * tf.reduce_max(whole)


def piece_of_two(x):
    piece = conv(x, 8, 8)
    return tf.concat([piece, x, piece], 3), tf.concat([x, piece], 2)


def piece_feeds_its_neighbour(x):
    piece = conv(x, 8, 8)
    return tf.concat([piece, conv(piece, 8, 8, 3)], 3)


def piece_overwritten(x):
    piece = conv(x, 8, 8)
    whole = tf.tensor_scatter_nd_update(tf.concat([piece, x], 3), [[0, 0, 0, 0]], [7.0])
    return piece + tf.reduce_sum(whole[0, 0, 0])


EVEN_IMAGES = [draw.floats(2, 6, 10, 8)]

test_concatenations = table_test(
    Case("skip_connection", skip_connection, EVEN_IMAGES),
    Case("dense_block", dense_block, IMAGES),
    Case("piece_read_last", piece_read_last, IMAGES),
    Case("piece_of_two", piece_of_two, IMAGES),
    Case("piece_feeds_its_neighbour", piece_feeds_its_neighbour, IMAGES),
    Case("piece_overwritten", piece_overwritten, IMAGES),
    Case(
        "piece_too_large",
        skip_connection,
        IMAGES,
        only_dynamic="TensorFlow will not build it",
        refused_at_run="must be equal",
    ),
)


def bottleneck(x, size=3, stride=1, padding="SAME"):
    return conv(depthwise(conv(x, 4, 96), 96, size, stride, padding), 96, 4)


def squeeze_and_excite(x):
    y = depthwise(conv(x, 4, 160), 160)
    scales = tf.sigmoid(conv(tf.reduce_mean(y, [1, 2], keepdims=True), 160, 160))
    return conv(y * scales, 160, 4)


def two_halos(x):
    y = conv(x, 4, 32)
    return tf.nn.max_pool2d(depthwise(y, 32) + y, 3, 2, "SAME")


def far_padding(x):
    return depthwise(tf.pad(conv(x, 4, 96), [[0, 0], [20, 20], [0, 0], [0, 0]]), 96)


def attention(queries, keys, values):
    scores = tf.nn.softmax(tf.einsum("bqhd,bkhd->bhqk", queries, keys))
    return tf.einsum("bhqk,bkhd->bqhd", scores, values)


def layer_norm(x):
    mean, variance = tf.nn.moments(tf.ensure_shape(x, [None, 500]), 1, keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5)


# The sides are prime, so the last tiles are ragged.
LARGE_IMAGES = [draw.floats(2, 59, 37, 4)]

test_groups = table_test(
    Case("bottleneck", lambda x: bottleneck(x) + x, LARGE_IMAGES),
    Case("whole_tiles", bottleneck, [draw.floats(1, 56, 56, 4)]),
    Case("one_pixel", bottleneck, [draw.floats(1, 1, 1, 4)]),
    Case("no_image", bottleneck, [draw.floats(0, 59, 37, 4)]),
    Case("wide_image", bottleneck, [draw.floats(1, 5, 700, 4)]),
    Case("strided", lambda x: bottleneck(x, 3, 2), LARGE_IMAGES),
    Case("unpadded", lambda x: bottleneck(x, 5, 2, "VALID"), LARGE_IMAGES),
    Case("concatenated", lambda x: tf.concat([x, bottleneck(x)], 3), LARGE_IMAGES),
    Case("squeeze_and_excite", squeeze_and_excite, [draw.floats(2, 23, 29, 4)]),
    Case("two_halos", two_halos, [draw.floats(1, 101, 67, 4)]),
    Case("far_padding", far_padding, LARGE_IMAGES),
    Case("attention", attention, [draw.floats(2, 67, 5, 8) for _ in range(3)]),
    Case("layer_norm", layer_norm, [draw.floats(211, 500)]),
)


def with_statistics(x):
    """The mean mixes the images, so no loop over them can hold it."""
    y = conv(conv(x, 4, 64, 3), 64, 64)
    return tf.nn.max_pool2d(conv(y - tf.reduce_mean(y, 0), 64, 64), 8, 8, "SAME")


def with_early_result(x):
    y = conv(x, 4, 64, 3)
    return tf.reshape(y, [-1, 64]), conv(tf.reverse(conv(y, 64, 64), [0]), 64, 2)


BATCH = [draw.floats(5, 48, 40, 4)]

test_batches = table_test(
    Case("several_in_a_step", lambda x: bottleneck(conv(x, 4, 4, 3)), [draw.floats(7, 31, 29, 4)]),
    Case("skip_connection", skip_connection, [draw.floats(3, 96, 100, 8)]),
    Case("with_statistics", with_statistics, BATCH),
    Case("with_early_result", with_early_result, BATCH),
)
