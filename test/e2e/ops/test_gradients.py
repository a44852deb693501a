"""Whatever TensorFlow emits for the gradients of layers."""

import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import allow_old_ops
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

GROUPS = "an open number of channels is taken from the filter"
PADDING = [[0, 0], [2, 0], [1, 2], [0, 0]]


def gradients_of(*functions):
    """The gradient of each result differs from element to element."""

    def gradients(*inputs):
        results = [function(*inputs) for function in functions]
        return [tf.gradients(y, list(inputs), tf.sin(3 * y) + 0.5) for y in results]

    return gradients


def layer(name, function, *shapes, dtype=np.float32, **options):
    inputs = [draw.floats(*shape, dtype=dtype) for shape in shapes]
    return Case(name, gradients_of(function), inputs, **options)


def channels_first(name, function, *shapes):
    """`function` takes a format last. TensorFlow's CPU kernels have only the usual one."""
    spatial = "DHW"[5 - len(shapes[0]) :]

    def moved(x, *others):
        y = function(tf.experimental.numpy.moveaxis(x, 1, -1), *others, f"N{spatial}C")
        return tf.experimental.numpy.moveaxis(y, -1, 1)

    return layer(
        name, lambda *xs: function(*xs, f"NC{spatial}"), *shapes, reference=gradients_of(moved)
    )


def elementwise(a, b):
    by_argument = [raw.ReluGrad, raw.Relu6Grad, raw.LeakyReluGrad, raw.SoftplusGrad]
    by_result = [raw.SigmoidGrad, raw.TanhGrad, raw.SqrtGrad, raw.RsqrtGrad, raw.ReciprocalGrad]
    return [
        [op(gradients=a, features=b) for op in [*by_argument, raw.SoftsignGrad]],
        [op(gradients=a, outputs=b) for op in [raw.EluGrad, raw.SeluGrad]],
        [op(y=b, dy=a) for op in [*by_result, raw.InvGrad]],
    ]


def axes_and_old_sums(a, b):
    """TensorFlow 1 dropped the summed axes, so their number shows only after the reshape."""
    left, right = raw.BroadcastGradientArgs(s0=tf.shape(a), s1=tf.shape(b))
    dy = a * b
    da = tf.reshape(tf.reduce_sum(dy, left), tf.shape(a))
    return left, right, da, tf.reshape(-tf.reduce_sum(dy, right), tf.shape(b))


def classifier(x, weights, bias):
    logits = tf.nn.bias_add(x @ weights, bias)
    labels = tf.range(tf.shape(x)[0]) % 3
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
    spread = tf.reduce_sum(tf.reduce_mean(tf.square(logits), axis=-1))
    return loss + spread + tf.nn.l2_loss(weights)


def mirrored(mode):
    return lambda x: tf.pad(x, [[2, 1], [0, 0], [3, 3]], mode)


EDGES = np.meshgrid(*np.float32([[-2, 0, 3, np.inf, np.nan], [-0.5, 0, 6, np.inf, np.nan]]))

test_dense = table_test(
    Case("elementwise", elementwise, list(draw.floats(2, 3, 17, low=-7, high=7))),
    Case("edge_values", elementwise, EDGES),
    layer("classifier", classifier, (5, 4), (4, 3), (3,)),
    layer("both_broadcast", lambda a, b: (a - b) * a, (3, 1, 5), (4, 1)),
    layer("broadcast_to_nothing", tf.multiply, (1, 3), (0, 3)),
    layer("batched_product", tf.matmul, (2, 1, 3, 4), (3, 4, 2), dtype=np.float64),
    Case("old_sums", axes_and_old_sums, [draw.floats(1, 3, 1, 2), draw.floats(3, 4, 1)]),
    Case("equal_shapes", axes_and_old_sums, list(draw.floats(2, 1, 3))),
    layer("bias_first", lambda x, b: tf.nn.bias_add(x, b, "NCHW"), (2, 3, 4, 5), (3,)),
    layer("joined", lambda a, b: tf.concat([a, b, a], -1), (2, 3), (2, 4)),
    Case(
        "sliced_and_mirrored",
        gradients_of(lambda x: x[1, None, ..., ::-2], mirrored("REFLECT"), mirrored("SYMMETRIC")),
        [draw.floats(3, 2, 4)],
    ),
    Case(
        "rank_depends_on_sizes",
        lambda a, b: tf.reduce_sum(a, raw.BroadcastGradientArgs(s0=tf.shape(a), s1=tf.shape(b)).r1),
        list(draw.floats(2, 3)),
        only_dynamic="static shapes give static axes",
        refused_at_compile="Sum.*known when compiling",
    ),
)


def conv(*settings, **attributes):
    return lambda x, weights: tf.nn.conv2d(x, weights, *settings, **attributes)


def conv_in_two_halves(x, weights):
    halves = zip(tf.split(x, 2, -1), tf.split(weights, 2, -1), strict=True)
    return tf.concat([tf.nn.conv2d(*half, 2, "SAME") for half in halves], -1)


def with_gaps(weights):
    """A filter for dilation 2, which TensorFlow's CPU gradients lack."""
    rows = tf.stack([weights[0], 0 * weights[0], weights[1]])
    return tf.stack([rows[:, 0], 0 * rows[:, 0], rows[:, 1]], 1)


def depthwise(stride, padding, **attributes):
    def function(x, weights, layout="NHWC"):
        strides = [1, stride, stride, 1] if layout == "NHWC" else [1, 1, stride, stride]
        return tf.compat.v1.nn.depthwise_conv2d_native(
            x, weights, strides, padding, layout, **attributes
        )

    return function


def volumes(x, weights, layout="NDHWC"):
    strides = [1, 2, 1, 3, 1] if layout == "NDHWC" else [1, 1, 2, 1, 3]
    return tf.nn.conv3d(x, weights, strides, "SAME", layout)


def first_volume_ops(x, weights):
    allow_old_ops()
    settings = {"input": x, "filter": weights, "strides": [1, 2, 1, 1, 1], "padding": "VALID"}
    dy = raw.Conv3D(**settings)
    return [
        op(out_backprop=dy, **settings)
        for op in (raw.Conv3DBackpropInput, raw.Conv3DBackpropFilter)
    ]


def dilated(name, function, plain, kernel):
    reference = gradients_of(lambda x, weights: plain(x, with_gaps(weights)))
    return layer(name, function, (2, 6, 5, 3), kernel, reference=reference)


test_convolutions = table_test(
    layer("same", conv([2, 1], "SAME"), (2, 7, 6, 3), (3, 2, 3, 17)),
    layer("explicit", conv(2, PADDING), (1, 5, 6, 17), (3, 3, 17, 2), dtype=np.float64),
    layer("no_images", conv(1, "VALID"), (0, 4, 4, 3), (3, 3, 3, 2)),
    layer(
        "groups",
        conv(2, "SAME"),
        (2, 5, 4, 6),
        (3, 2, 3, 4),
        reference=gradients_of(conv_in_two_halves),
        only_static=GROUPS,
    ),
    dilated("dilated", conv(1, "SAME", dilations=2), conv(1, "SAME"), (2, 2, 3, 4)),
    channels_first("channels_first", volumes, (2, 3, 4, 3, 5), (3, 2, 2, 3, 4)),
    Case("first_volumes", first_volume_ops, [draw.floats(1, 5, 3, 4, 2), draw.floats(*[2] * 5)]),
    layer("depthwise", depthwise(2, "SAME"), (2, 6, 7, 17), (3, 3, 17, 1)),
    channels_first("multiplied", depthwise(1, "VALID"), (2, 3, 5, 4), (2, 3, 3, 2)),
    dilated(
        "dilated_depthwise",
        depthwise(2, "SAME", dilations=[1, 2, 2, 1]),
        depthwise(2, "SAME"),
        (2, 2, 3, 2),
    ),
)


def pools(*settings):
    return gradients_of(
        lambda x: tf.nn.max_pool(x, *settings), lambda x: tf.nn.avg_pool(x, *settings)
    )


def other_max_pools(x):
    window = {"ksize": [1, 3, 2, 1], "strides": [1, 2, 1, 1], "padding": "SAME"}
    return gradients_of(
        lambda x: raw.MaxPoolV2(input=x, **window),
        lambda x: tf.nn.max_pool2d(x, 3, 2, PADDING),
        lambda x: raw.MaxPoolWithArgmax(input=x, **window).output,
        lambda x: raw.MaxPoolWithArgmax(input=x, include_batch_in_index=True, **window).output,
    )(x)


def both_pools(x, layout):
    return tf.nn.max_pool2d(x, 3, 2, "SAME", layout) + tf.nn.avg_pool2d(x, 3, 2, "SAME", layout)


def batch_norm(op, **attributes):
    def function(x, scale, offset, layout="NHWC"):
        moments = {"mean": [0.5, 0, -1], "variance": [1, 2, 0.5]}
        return op(x=x, scale=scale, offset=offset, data_format=layout, **moments, **attributes).y

    return function


def ties(*shape):
    return draw.ints(*shape, high=4).astype(np.float32)


test_pools_and_norms = table_test(
    Case("tiles", pools(2, 2, "VALID"), [ties(2, 5, 6, 17)]),
    Case("overlapping", pools([3, 4], [2, 1], "SAME"), [ties(1, 6, 5, 3)]),
    Case("with_gaps", pools(2, 3, "SAME"), [draw.floats(1, 7, 5, 2, dtype=np.float64)]),
    Case("volumes", pools([2, 3, 2], [1, 2, 2], "SAME"), [ties(2, 3, 5, 4, 3)]),
    Case("other_max_pools", other_max_pools, [ties(2, 5, 4, 3) - 5]),
    channels_first("channels_first", both_pools, (2, 3, 5, 4)),
    layer("training", batch_norm(raw.FusedBatchNormV3), (2, 4, 5, 3), (3,), (3,)),
    layer("frozen", batch_norm(raw.FusedBatchNormV2, is_training=False), (2, 1, 5, 3), (3,), (3,)),
    channels_first("norm_first", batch_norm(raw.FusedBatchNorm), (2, 3, 2, 4), (3,), (3,)),
    layer("lrn", lambda x: tf.nn.lrn(x, 2, 2.0, 0.3, 0.75), (1, 2, 2, 17)),
)
