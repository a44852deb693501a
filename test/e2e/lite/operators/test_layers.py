import struct
from dataclasses import replace

import numpy as np
import tensorflow as tf

from harness.lite import constant, fed, options, result
from harness.lite_table import DrawQuantized, Operator, like, operator_test

draw = DrawQuantized(2)
ALL = "float32", "int8", "uint8", "int16"
MODES = *ALL, "hybrid"


def layer(name, kind, mode, x_shape, w_shape, settings, axis=0, per_channel=True, bias=True):
    """`bias` may also be its type."""
    dtype = "float32" if mode == "hybrid" else mode
    x, channels = draw.fed(dtype, *x_shape), w_shape[axis]
    reach = 2 / np.sqrt(np.prod(w_shape) / channels)
    b = constant(draw.floats(channels))
    if mode in {"float32", "uint8"}:
        w = replace(draw.fed(mode, *w_shape, reach=reach), role="constant")
    else:
        scales = reach / 127 * draw.random.uniform(0.5, 1.5, channels if per_channel else 1)
        w = constant(np.maximum(draw.integers("int8", *w_shape), -127), scales, 0, axis)
    if x.scale:
        step = np.float32(x.scale) * np.float32(w.scale)
        wide = bias if isinstance(bias, str) else "int64" if mode == "int16" else "int32"
        b = constant(np.round(b.value / step).astype(wide), step)
    inputs, y = [x, w, b] if bias else [x, w], draw.result(dtype, 5)
    return Operator(f"{name}_{mode}", kind, inputs, [y], settings, is_hybrid=mode == "hybrid")


def window(kind, padding="SAME", strides=(1, 1), activation="NONE", **more):
    fields = {
        "stride_h": strides[0],
        "stride_w": strides[1],
        "fused_activation_function": activation,
    }
    return options(kind, padding=padding, **fields, **more)


DILATED = {"dilation_h_factor": 2, "dilation_w_factor": 3}


def convolutions(mode):
    def dense(name, *rest, **more):
        return layer(name, "CONV_2D", mode, *rest, **more)

    def depthwise(name, x, w, settings):
        return layer(name, "DEPTHWISE_CONV_2D", mode, x, w, settings, axis=3)

    yield dense("same", (2, 9, 8, 5), (19, 3, 3, 5), window("Conv2D", activation="RELU"))
    yield dense(
        "strided", (1, 10, 11, 3), (8, 3, 2, 3), window("Conv2D", strides=(2, 3)), per_channel=False
    )
    yield dense(
        "dilated",
        (1, 9, 9, 4),
        (5, 2, 3, 4),
        window("Conv2D", "VALID", activation="RELU6", **DILATED),
    )
    yield dense(
        "pointwise", (1, 6, 7, 40), (33, 1, 1, 40), window("Conv2D", activation="RELU_N1_TO_1")
    )
    yield replace(dense("grouped", (1, 5, 5, 6), (4, 3, 3, 3), window("Conv2D")), only_static=True)
    yield depthwise(
        "depthwise",
        (2, 9, 8, 21),
        (1, 3, 3, 21),
        window("DepthwiseConv2D", strides=(2, 2), activation="RELU6", depth_multiplier=1),
    )
    yield depthwise(
        "multiplied",
        (1, 9, 9, 3),
        (1, 2, 3, 12),
        window("DepthwiseConv2D", depth_multiplier=4, **DILATED),
    )


def transposed(name, mode, x_shape, sizes, settings, bias=True):
    case = layer(name, "TRANSPOSE_CONV", mode, x_shape, (6, 3, 4, x_shape[3]), settings, bias=bias)
    x, w, *b = case.inputs
    return replace(case, inputs=[[x_shape[0], *sizes, 6], w, x, *b])


def transposed_with_bias(name, padding, size):
    def formula(x, w, b):
        whole = tf.nn.conv2d_transpose(x, w.transpose(1, 2, 0, 3), [1, 10, 8, 3], 2, "VALID")
        cut = (10 - size[0]) // 2, (8 - size[1]) // 2
        return [(whole[:, cut[0] : cut[0] + size[0], cut[1] : cut[1] + size[1]] + b).numpy()]

    inputs = [fed(draw.floats(1, 4, 3, 5)), draw.floats(3, 4, 4, 5), draw.floats(3)]
    settings = struct.pack("3i", padding, 2, 2)
    return Operator(
        name, "Convolution2DTransposeBias", inputs, [result("float32")], settings, formula=formula
    )


VOLUME = window("Conv3D", strides=(1, 2), activation="RELU", stride_d=2, dilation_h_factor=2)
SPREAD = window("Conv3D", strides=(1, 2), stride_d=2)

test_convolutions = operator_test(
    *(case for mode in MODES for case in convolutions(mode)),
    layer(
        "narrow_bias",
        "CONV_2D",
        "int16",
        (1, 5, 5, 4),
        (7, 3, 3, 4),
        window("Conv2D", quantized_bias_type="int32"),
        bias="int32",
    ),
    replace(
        layer(
            "wrong_multiplier",
            "DEPTHWISE_CONV_2D",
            "int8",
            (1, 5, 5, 2),
            (1, 3, 3, 4),
            window("DepthwiseConv2D"),
            axis=3,
        ),
        only_static=True,
    ),
    *(
        transposed(
            "up",
            mode,
            (2, 4, 3, 5),
            (8, 9),
            window("TransposeConv", strides=(2, 3), activation="RELU"),
        )
        for mode in MODES
    ),
    *(
        transposed(
            "valid_up",
            mode,
            (1, 4, 3, 5),
            (10, 8),
            window("TransposeConv", "VALID", (2, 2)),
            bias=False,
        )
        for mode in ALL[:2]
    ),
    transposed(
        "odd_size", "float32", (1, 4, 3, 5), (6, 9), window("TransposeConv", strides=(2, 2))
    ),
    layer("volume", "CONV_3D", "float32", (1, 5, 6, 7, 3), (2, 3, 2, 3, 4), VOLUME, axis=4),
    Operator(
        "volume_up",
        "CONV_3D_TRANSPOSE",
        [
            [1, 4, 3, 6, 4],
            draw.floats(2, 3, 3, 4, 5),
            fed(draw.floats(1, 2, 3, 3, 5)),
            draw.floats(4),
        ],
        [result("float32")],
        SPREAD,
    ),
    transposed_with_bias("mediapipe_same", 1, (8, 5)),
    transposed_with_bias("mediapipe_valid", 2, (10, 8)),
)


def products(mode):
    def connected(name, x, w, activation="NONE", keep=False, **more):
        settings = options(
            "FullyConnected", fused_activation_function=activation, keep_num_dims=keep
        )
        return layer(name, "FULLY_CONNECTED", mode, x, w, settings, **more)

    yield connected("one_row", (1, 300), (37, 300), "RELU", per_channel=False)
    yield connected("flattened", (3, 4, 10), (18, 20), bias=False)
    yield connected("kept", (2, 9, 33), (20, 33), "RELU6", keep=True)


def batched(dtype, adj_x, adj_y):
    a, b = (
        draw.fed(dtype, *batch, *(shape[::-1] if flip else shape), reach=1)
        for batch, shape, flip in [((2, 1), (5, 12), adj_x), ((3,), (12, 7), adj_y)]
    )
    settings = options("BatchMatMul", adj_x=adj_x, adj_y=adj_y)
    return Operator(
        f"batched_{dtype}_{adj_x:d}{adj_y:d}",
        "BATCH_MATMUL",
        [a, b],
        [draw.result(dtype)],
        settings,
    )


test_products = operator_test(
    *(case for mode in MODES for case in products(mode)),
    *(
        batched(dtype, *flips)
        for dtype in ("float32", "int8", "int16")
        for flips in [(False, True), (True, False)]
    ),
    layer(
        "batched",
        "BATCH_MATMUL",
        "hybrid",
        (2, 3, 8),
        (8, 5),
        options("BatchMatMul"),
        axis=1,
        bias=False,
    ),
    Operator(
        "batched_to_int32",
        "BATCH_MATMUL",
        [fed(draw.integers("int8", *s), 0.1, 0) for s in [(4, 9), (9, 5)]],
        [result("int32")],
        options("BatchMatMul"),
    ),
)


def pools(kind, dtypes):
    for dtype in dtypes:
        for name, taps, settings in (
            ("same", (3, 2), ("SAME", (2, 1), "RELU")),
            ("valid", (4, 4), ("VALID", (1, 3))),
        ):
            x = draw.fed(dtype, 2, 7, 8, 9)
            table = window("Pool2D", *settings, filter_height=taps[0], filter_width=taps[1])
            yield Operator(f"{kind.lower()}_{name}_{dtype}", kind, [x], [like(x)], table)


def blocks_of(x):
    return x.reshape(1, 3, 2, 2, 3, 5).transpose(0, 1, 3, 5, 2, 4).reshape(1, 3, 2, 5, 6)


def with_argmax(x):
    return [blocks_of(x).max(-1), np.float32(blocks_of(x).argmax(-1) + 0.1)]


def unpooled(values, winners):
    blocks = values[..., None] * (np.arange(6) == winners[..., None].astype(int))
    return [blocks.reshape(1, 3, 2, 5, 2, 3).transpose(0, 1, 4, 2, 5, 3).reshape(1, 6, 6, 5)]


TILES = struct.pack("10i", 1, 3, 2, 3, 2, 0, 0, 0, 0, 0)
PICTURE = draw.floats(1, 6, 6, 5)

test_pools = operator_test(
    *pools("AVERAGE_POOL_2D", ALL),
    *pools("MAX_POOL_2D", ALL),
    *pools("L2_POOL_2D", ALL[:1]),
    Operator(
        "argmax",
        "MaxPoolingWithArgmax2D",
        [fed(PICTURE)],
        [result("float32")] * 2,
        TILES,
        formula=with_argmax,
    ),
    Operator(
        "unpool",
        "MaxUnpooling2D",
        [*map(fed, with_argmax(PICTURE))],
        [result("float32")],
        TILES,
        formula=unpooled,
    ),
)


def resizes(kind, table, dtype):
    for name, size in (
        ("plain", [12, 5]),
        ("align_corners", [9, 20]),
        ("half_pixel_centers", [17, 14]),
    ):
        x = draw.fed(dtype, 2, 5, 7, 3)
        settings = options(table, **({} if name == "plain" else {name: True}))
        yield Operator(f"{kind.lower()}_{name}_{dtype}", kind, [x, size], [like(x)], settings)


test_resizing = operator_test(
    *(case for dtype in ALL for case in resizes("RESIZE_BILINEAR", "ResizeBilinear", dtype)),
    *(
        case
        for dtype in ALL[:2]
        for case in resizes("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor", dtype)
    ),
)
