import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_library, op_def_registry

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

IMAGES = draw.floats(2, 5, 6, 3, low=-4, high=4)
FILTER = draw.floats(3, 2, 3, 4)
MATRIX = draw.floats(4, 5)
BIAS = draw.floats(4)
MOMENTS = [*draw.floats(3, 4), draw.floats(4, low=0.1)]
PADDINGS = [[0, 0], [1, 2], [2, 0], [0, 0]]
WINDOW = {"strides": [1, 2, 1, 1], "padding": "SAME"}

# What TensorFlow fuses only for oneDNN or on a GPU.
ACTIVATIONS = {
    "GeluExact": tf.nn.gelu,
    "GeluApproximate": lambda x: tf.nn.gelu(x, approximate=True),
    "_MklSwish": lambda x: x * tf.sigmoid(x),
    "_FusedHardSwish": lambda x: x * tf.nn.relu6(x + 3) / 6,
    "Tanh": tf.tanh,
}


def internal(kind, **arguments):
    """Python has no functions for these ops."""
    defaults = {a.name: None for a in op_def_registry.get(kind).attr if a.HasField("default_value")}
    defaults.pop("num_side_inputs", None)
    defaults.pop("num_host_args", None)
    return op_def_library.apply_op(kind, name=kind.lstrip("_"), **defaults | arguments)


def product(x, *names, args=(BIAS,), **options):
    return internal(
        "_FusedMatMul", a=x, b=MATRIX, transpose_b=True, args=list(args), fused_ops=names, **options
    )


def products(x):
    return [
        product(x, "BiasAdd"),
        product(x, "BiasAdd", "Relu6"),
        product(x, "BiasAdd", "LeakyRelu", leakyrelu_alpha=0.3),
    ]


def convolutions(x):
    def fused(args, *names):
        settings = {"num_args": len(args), "host_args": [], "fused_ops": names, "epsilon": 0.1}
        return internal("_FusedConv2D", input=x, filter=FILTER, args=args, **settings, **WINDOW)

    return [fused([BIAS], "BiasAdd", "Elu"), fused(MOMENTS, "FusedBatchNorm", "Relu")]


def depthwise(x, other):
    return internal(
        "_FusedDepthwiseConv2dNative",
        input=x,
        filter=FILTER[:, :, :2, :2],
        args=[BIAS, other],
        fused_ops=["BiasAdd", "Add", "Relu"],
        strides=[1] * 4,
        padding="SAME",
    )


def plain_depthwise(x, other):
    return tf.nn.relu(
        tf.nn.depthwise_conv2d(x, FILTER[:, :, :2, :2], [1] * 4, "SAME") + BIAS + other
    )


NORM = dict(zip(["scale", "offset", "mean", "variance"], MOMENTS, strict=True))


def batch_norm(x, side):
    return internal("_FusedBatchNormEx", x=x, side_input=[side], activation_mode="Relu", **NORM)[:3]


def plain_batch_norm(x, side):
    y, mean, variance, *_ = raw.FusedBatchNormV3(x=x, **NORM)
    return tf.nn.relu(y + side), mean, variance


def padded(x):
    settings = {"input": x, "paddings": PADDINGS, "filter": FILTER, **WINDOW}
    return [
        raw.FusedPadConv2D(mode="REFLECT", **settings),
        raw.FusedResizeAndPadConv2D(size=[7, 4], mode="SYMMETRIC", **settings),
        raw.FusedResizeAndPadConv2D(
            size=[8, 9], mode="REFLECT", resize_align_corners=True, **settings
        ),
    ]


test_fusions = table_test(
    Case("products", products, [draw.floats(3, 5, low=-9, high=9)]),
    Case(
        "activations",
        lambda x: [product(x, "BiasAdd", name) for name in ACTIVATIONS],
        [draw.floats(3, 5, low=-4, high=4)],
        reference=lambda x: [f(x @ MATRIX.T + BIAS) for f in ACTIVATIONS.values()],
    ),
    Case("convolutions", convolutions, [IMAGES]),
    Case(
        "depthwise",
        depthwise,
        [draw.floats(1, 4, 3, 2), draw.floats(1, 4, 3, 4)],
        reference=plain_depthwise,
    ),
    Case("batch_norm", batch_norm, list(draw.floats(2, 2, 3, 2, 4)), reference=plain_batch_norm),
    # With more than one image, TensorFlow's kernel repeats the result of the first.
    Case("padded", padded, [IMAGES[:1]]),
    Case(
        "functions",
        lambda x: internal("_UnaryOpsComposition", x=x, op_names=["Abs", "Sqrt", "Neg", "Elu"]),
        [draw.floats(17, dtype=np.float64)],
    ),
    Case(
        "unknown_fusion",
        lambda x: product(x, "BiasAdd", "Softmax"),
        [draw.floats(3, 5)],
        only_static="once is enough",
        refused_at_compile="has fused Softmax",
    ),
)
