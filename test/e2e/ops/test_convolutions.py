import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

UNBUILDABLE = "TensorFlow will not build it"
GROUPS = "an open number of channels is taken from the filter"
PADDING = [[0, 0], [2, 0], [1, 3], [0, 0]]


def case(name, op, image, kernel, *settings, options=None, **attributes):
    """The filter is a constant."""
    weights = draw.floats(*kernel)
    return Case(
        name,
        lambda x: op(x, weights, *settings, **attributes),
        [draw.floats(*image)],
        **(options or {}),
    )


def conv(name, *arguments, **attributes):
    return case(name, tf.nn.conv2d, *arguments, **attributes)


def depthwise(x, weights, stride, padding, **attributes):
    return tf.compat.v1.nn.depthwise_conv2d_native(
        x, weights, [1, stride, stride, 1], padding, **attributes
    )


def transposed(x, weights, sizes, strides, padding, **attributes):
    shape = [tf.shape(x)[0], *sizes, tf.shape(weights)[2]]
    return tf.nn.conv2d_transpose(x, weights, shape, strides, padding, **attributes)


def channels_first(name, op, image, kernel):
    """TensorFlow's CPU kernels lack NCHW. `op` takes an image, a filter and a format."""
    weights = draw.floats(*kernel)

    def reference(x):
        return tf.transpose(op(tf.transpose(x, [0, 2, 3, 1]), weights, "NHWC"), [0, 3, 1, 2])

    return Case(name, lambda x: op(x, weights, "NCHW"), [draw.floats(*image)], reference=reference)


def dilated_transposed(name, sizes, stride):
    """TensorFlow's CPU kernel lacks dilations, so the reference has zeros in its filter."""
    weights = draw.floats(3, 2, 3, 2)
    spread = np.zeros((5, 3, 3, 2), np.float32)
    spread[::2, ::2] = weights
    return Case(
        name,
        lambda x: transposed(x, weights, sizes, stride, "SAME", dilations=2),
        [draw.floats(1, 6, 5, 2)],
        reference=lambda x: transposed(x, spread, sizes, stride, "SAME"),
    )


def fed(x, weights):
    return tf.nn.conv2d(x, weights, [2, 1], "SAME")


test_convolution = table_test(
    conv("same", (2, 7, 9, 3), (3, 3, 3, 17), 1, "SAME"),
    conv("valid", (1, 8, 9, 17), (3, 2, 17, 70), 1, "VALID"),
    conv("uneven_padding", (1, 8, 9, 1), (4, 3, 1, 3), [2, 3], "SAME"),
    conv("strided_valid", (2, 9, 8, 3), (3, 3, 3, 1), 2, "VALID"),
    conv("pointwise", (2, 5, 5, 70), (1, 1, 70, 17), 1, "SAME"),
    conv("pointwise_strided", (1, 6, 7, 17), (1, 1, 17, 32), 2, "SAME"),
    conv("dilated", (1, 9, 9, 3), (3, 2, 3, 5), 1, "SAME", dilations=[2, 3]),
    conv("explicit", (1, 5, 6, 3), (3, 3, 3, 5), 2, PADDING),
    conv("larger_than_image", (1, 2, 1, 3), (5, 5, 3, 4), 1, "SAME"),
    conv("no_images", (0, 4, 4, 3), (3, 3, 3, 4), 1, "SAME"),
    conv("groups", (2, 5, 5, 6), (3, 3, 2, 15), 1, "SAME", options={"only_static": GROUPS}),
    Case("fed_filter", fed, [draw.floats(2, 6, 5, 3), draw.floats(3, 2, 3, 17)]),
    Case("doubles", fed, list(draw.floats(2, 3, 3, 3, 3, dtype=np.float64))),
    case("volumes", tf.nn.conv3d, (2, 4, 5, 6, 3), (2, 3, 2, 3, 17), [1, 1, 2, 1, 1], "SAME"),
    channels_first(
        "channels_first",
        lambda x, weights, layout: tf.nn.conv2d(x, weights, [2, 1], "SAME", layout),
        (2, 3, 6, 5),
        (3, 2, 3, 4),
    ),
    conv(
        "window_does_not_fit",
        (1, 2, 9, 1),
        (5, 5, 1, 2),
        1,
        "VALID",
        options={"only_dynamic": UNBUILDABLE, "refused_at_run": "window of size 5.*size 2"},
    ),
)


def general(x, weights):
    return raw.Conv(input=x, filter=weights, strides=[1, 2, 1, 1], padding="SAME", batch_dims=2)


def general_in(x, weights, layout):
    layout = {"NCHW": "CHANNELS_FIRST", "NHWC": "CHANNELS_LAST"}[layout]
    return raw.Conv(input=x, filter=weights, strides=[1] * 4, padding="VALID", data_format=layout)


def volumes_in_groups(x, weights):
    return tf.nn.conv3d(x, weights, [1] * 5, "SAME")


def volumes_in_halves(x, weights):
    return tf.concat(list(map(volumes_in_groups, tf.split(x, 2, -1), tf.split(weights, 2, -1))), -1)


def dilations(x, weights):
    return [
        tf.nn.dilation2d(x, weights, [1, 2, 1, 1], "SAME", "NHWC", [1, 1, 2, 1]),
        tf.nn.erosion2d(x, weights, [1, 1, 1, 1], "VALID", "NHWC", [1, 2, 1, 1]),
    ]


test_other_forms = table_test(
    Case("two_batch_axes", general, [draw.floats(2, 3, 5, 4, 3), draw.floats(3, 2, 3, 4)]),
    channels_first("channels_first", general_in, (2, 3, 5, 4), (3, 2, 3, 4)),
    Case(
        "volumes_in_groups",
        volumes_in_groups,
        [draw.floats(1, 3, 4, 3, 4), draw.floats(2, 2, 2, 2, 6)],
        reference=volumes_in_halves,
        only_static=GROUPS,
    ),
    Case("dilations", dilations, [draw.floats(2, 6, 5, 3, high=0), draw.floats(3, 2, 3)]),
    Case("integer_dilations", dilations, [draw.ints(1, 6, 5, 2), draw.ints(2, 3, 2, low=-9)]),
)

test_depthwise = table_test(
    case("same", depthwise, (2, 7, 9, 17), (3, 3, 17, 1), 1, "SAME"),
    case("strided", depthwise, (1, 8, 9, 70), (3, 3, 70, 1), 2, "SAME"),
    case("multiplied", depthwise, (1, 6, 5, 3), (2, 3, 3, 7), 1, "VALID"),
    case("one_channel", depthwise, (1, 6, 5, 1), (3, 3, 1, 1), 1, PADDING),
    channels_first(
        "channels_first",
        lambda x, weights, layout: depthwise(x, weights, 1, "SAME", data_format=layout),
        (2, 3, 6, 5),
        (3, 2, 3, 2),
    ),
)

test_transposed = table_test(
    case("doubling", transposed, (2, 4, 5, 3), (4, 4, 17, 3), (8, 10), 2, "SAME"),
    case("ragged_phases", transposed, (1, 4, 3, 17), (3, 5, 3, 17), (7, 8), [2, 3], "SAME"),
    case("valid", transposed, (1, 3, 3, 2), (3, 3, 1, 2), (7, 8), 2, "VALID"),
    case("stride_beyond_filter", transposed, (1, 3, 3, 2), (2, 1, 3, 2), (9, 7), 3, "SAME"),
    dilated_transposed("dilated", (6, 5), 1),
    dilated_transposed("dilated_and_strided", (17, 13), 3),
    case("explicit", transposed, (1, 3, 4, 2), (3, 4, 3, 2), (5, 6), 2, PADDING),
    Case(
        "wrong_result_size",
        lambda x, weights, height: transposed(x, weights, (height, 6), 2, "SAME"),
        [draw.floats(1, 3, 3, 2), draw.floats(3, 3, 1, 2), np.int32(9)],
        refused_at_run="Conv2DBackpropInput.*3 and 5",
    ),
)
