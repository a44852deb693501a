"""The edges of the CPU's tiles, in every variant that the machine runs."""

import numpy as np
import tensorflow as tf

from harness.commands import compile_model, run_artifact
from harness.draw import Draw
from harness.graphs import trace
from harness.table import Case, table_test

draw = Draw()


def convolution(name, image, window, columns, padding="SAME", dtype=np.float32, **options):
    weights = draw.floats(*window, image[-1], columns, dtype=dtype)
    bias = draw.floats(columns, dtype=dtype)

    def layer(x):
        return tf.nn.relu(tf.nn.convolution(x, weights, padding=padding, **options) + bias)

    return Case(name, layer, [draw.floats(*image, dtype=dtype)])


def spoiled(*shape):
    x = draw.floats(*shape)
    x[0, 5, 6, 3], x[0, 0, 12, 0], x[1, 9, 1, 17] = np.nan, np.inf, -np.inf
    return x


def huge(*shape):
    """The sums are finite, but the values at Winograd's points are not."""
    x = np.zeros(shape, np.float32)
    x[0, 4:8, 4:8, 0] = 3e38
    return x


WEIGHTS = draw.floats(3, 3, 32, 32)
GROUPS = draw.floats(3, 3, 16, 64)
UPWARDS = draw.floats(4, 4, 32, 32)


def same(x, weights=WEIGHTS, **options):
    return tf.raw_ops.Conv2D(input=x, filter=weights, strides=[1] * 4, padding="SAME", **options)


def transposed(x, weights, stride):
    shape = tf.shape(x) * [1, stride, stride, 1]
    return tf.nn.conv2d_transpose(x, weights, shape, stride)


def depthwise(name, image, side, stride, padding="SAME"):
    weights = draw.floats(side, side, image[-1], 1)

    def layer(x):
        return tf.nn.relu6(tf.nn.depthwise_conv2d(x, weights, [1, stride, stride, 1], padding))

    return Case(name, layer, [draw.floats(*image)])


test_winograd = table_test(
    convolution("kept_weights", (2, 37, 42, 16), (3, 3), 32),
    convolution("several_blocks_and_steps", (1, 37, 30, 150), (3, 3), 136),
    convolution("ragged_channels", (3, 13, 9, 27), (3, 3), 41),
    convolution("one_tile", (1, 4, 4, 64), (3, 3), 64),
    convolution("one_pixel", (1, 1, 1, 32), (3, 3), 32),
    convolution("no_images", (0, 8, 8, 32), (3, 3), 32),
    convolution("valid", (2, 19, 17, 32), (3, 3), 32, "VALID"),
    convolution("five_by_five", (1, 15, 18, 32), (5, 5), 32),
    convolution("two_by_four", (1, 21, 20, 48), (2, 4), 48),
    convolution("sequence", (2, 61, 64), (3,), 64),
    convolution("volume", (1, 5, 11, 10, 16), (3, 3, 3), 32),
    convolution("doubles", (1, 14, 11, 32), (3, 3), 32, dtype=np.float64),
    Case("dilated", lambda x: same(x, dilations=[1, 2, 3, 1]), [draw.floats(1, 25, 23, 32)]),
    Case(
        "grouped",
        lambda x: same(tf.ensure_shape(x, [None, None, None, 32]), GROUPS),
        [draw.floats(2, 36, 35, 32)],
    ),
    Case("weights_as_input", same, [draw.floats(1, 18, 19, 32), draw.floats(3, 3, 32, 37)]),
    Case("transposed", lambda x: transposed(x, WEIGHTS, 1), [draw.floats(1, 14, 17, 32)]),
    Case(
        "transposed_with_stride", lambda x: transposed(x, UPWARDS, 2), [draw.floats(1, 19, 18, 32)]
    ),
    Case(
        "padded_with_ones",
        lambda x: tf.nn.conv2d(
            tf.pad(x, [[0, 0], [2, 1], [0, 3], [0, 0]], constant_values=1), WEIGHTS, 1, "VALID"
        ),
        [draw.floats(1, 17, 15, 32)],
    ),
    Case("not_finite", same, [spoiled(2, 14, 13, 32)]),
    Case("huge", lambda x: same(x, WEIGHTS / 64), [huge(1, 16, 16, 32)]),
)


def lone_patch():
    x = np.zeros((1, 24, 24, 32), np.float32)
    x[0, 9:14, 6:11] = draw.floats(5, 5, 32, low=0.1)
    return x


def resized_diagonal(x):
    """The pixel is computed in floats from the very index that the product sums over."""
    image = tf.image.resize(x, [20, 7], "nearest")[0]
    return tf.einsum("hwh->wh", image) @ WEIGHTS[0, 0, :20]


def test_without_winograd_zeros_are_exact(tmp_path):
    graph = trace(same, [tf.TensorSpec((1, 24, 24, 32)), tf.TensorSpec(WEIGHTS.shape)])
    inputs = graph.feed(lone_patch(), WEIGHTS)
    (expected,) = graph.evaluate(inputs).values()
    artifact = compile_model(graph.save(tmp_path / "model.pb"), "--winograd=off")
    (found,) = run_artifact(artifact, inputs, graph.outputs).values()
    np.testing.assert_array_equal(found == 0, expected == 0)


test_direct = table_test(
    Case("mask", lambda x: same(x, np.ones_like(WEIGHTS)) > 0, [lone_patch()]),
    Case("root_of_blur", lambda x: tf.sqrt(same(x, np.abs(WEIGHTS))), [lone_patch()]),
    Case("resized_diagonal", resized_diagonal, [draw.floats(1, 9, 9, 20)]),
    convolution("first_layer", (2, 37, 45, 3), (7, 7), 32, strides=2),
    convolution("one_channel", (1, 29, 31, 1), (5, 5), 7),
    convolution("strided", (1, 17, 19, 24), (3, 3), 48, strides=2),
    convolution("few_channels", (1, 13, 11, 16), (1, 1), 96),
    convolution("rows_left_over", (1, 47, 1, 300), (1, 1), 40),
    convolution("several_steps", (1, 5, 5, 4500), (1, 1), 33),
    convolution("few_columns", (1, 23, 21, 48), (1, 1), 2),
    convolution("one_column", (1, 23, 21, 32), (3, 3), 1),
)

# Every remainder that a line can leave of a register tile or of a run of pixels.
WIDTHS = range(1, 18)

test_lines = table_test(
    *(convolution(f"dense_{n}", (2, 3, 2 * n, 5), (3, 3), 32, strides=2) for n in WIDTHS),
    *(depthwise(f"depthwise_{n}", (1, 4, n, 19), 3, 1) for n in WIDTHS),
)

test_depthwise = table_test(
    depthwise("three", (2, 15, 23, 40), 3, 1),
    depthwise("three_strided", (1, 18, 29, 19), 3, 2),
    depthwise("five", (1, 7, 7, 48), 5, 1),
    depthwise("five_strided", (1, 21, 26, 32), 5, 2),
    depthwise("seven_valid", (1, 16, 19, 16), 7, 1, "VALID"),
)


def transposes(name, dtype):
    def both(x):
        return tf.transpose(x, [0, 2, 1]), tf.transpose(x, [2, 0, 1]) + 1

    return Case(name, both, [draw.ints(2, 131, 77, high=100).astype(dtype)])


def channels(count):
    scales = draw.floats(count)

    def layers(x):
        return x * scales + x[..., :1], x[..., ::-1], tf.reduce_max(x, -1), tf.transpose(x)

    return Case(f"channels_{count}", layers, [draw.floats(5, 43, count)])


test_layouts = table_test(
    *(transposes(f"of_{dtype}", dtype) for dtype in ("int8", "float16", "float32", "int64")),
    Case("transposed_operand", lambda x, y: x * tf.transpose(y), [draw.floats(70, 70)] * 2),
    *(channels(count) for count in (2, 3, 4, 7)),
)

test_thin_products = table_test(
    Case("one_column", tf.matmul, [draw.floats(37, 300), draw.floats(300, 1)]),
    Case(
        "one_row_along_terms",
        lambda x, y: tf.matmul(x, y, transpose_b=True),
        [draw.floats(3, 1, 70), draw.floats(3, 45, 70)],
    ),
    Case("tall_gram", lambda x: tf.matmul(x, x, transpose_a=True), [draw.floats(32768, 8)]),
    Case("uneven_splits", lambda x: tf.reduce_max(x) + tf.reduce_mean(x), [draw.floats(1048583)]),
)


def blend(x, y):
    return x * y + tf.tanh(x)


# With dynamic shapes, it is decided in each run which axes make a row.
test_broadcasts = table_test(
    *(
        Case(
            "_with_".join("x".join(map(str, s)) for s in pair),
            blend,
            [draw.floats(*s) for s in pair],
        )
        for pair in [
            [(3, 7, 9, 1), (3, 7, 9, 1)],
            [(3, 7, 9, 2), (3, 7, 9, 2)],
            [(3, 7, 9, 5), (3, 1, 9, 5)],
            [(3, 7, 9, 5), (3, 7, 1, 1)],
            [(3, 1, 19, 1), (1, 7, 1, 1)],
            [(1, 1, 1, 1), (1, 1, 1, 1)],
            [(2, 1, 1, 4100), (2, 3, 1, 4100)],
            [(3, 0, 9, 1), (3, 1, 9, 5)],
        ]
    )
)


def narrow_windows(x):
    blur = tf.nn.depthwise_conv2d(x, np.abs(WEIGHTS[..., :3, :1]), [1] * 4, "SAME")
    return blur, tf.nn.max_pool2d(x, 3, 2, "SAME"), tf.nn.avg_pool2d(x, 2, 1, "VALID")


def padded(x):
    return tf.pad(x, [[1, 2], [3, 0], [0, 0]], constant_values=7), tf.pad(
        x, [[0, 0], [1, 1], [0, 1]]
    )


def pointwise_gradient(dy):
    shape = tf.shape(dy) * [1, 3, 2, 1] - [0, 1, 0, 0]
    return tf.nn.conv2d_transpose(dy, WEIGHTS[:1, :1], shape, [1, 3, 2, 1], "VALID")


test_odd_windows = table_test(
    Case("three_channels", narrow_windows, [draw.floats(2, 5, 71, 3)]),
    Case("padded_bytes", padded, [draw.ints(4, 45, 3, dtype=np.uint8)]),
    depthwise("thirteen", (1, 15, 17, 70), 13, 1),
    Case("pointwise_gradient", pointwise_gradient, [draw.floats(2, 4, 5, 32)]),
)
