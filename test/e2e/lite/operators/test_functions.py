from dataclasses import replace

import numpy as np

from harness.lite import constant, fed, options, result
from harness.lite_table import DrawQuantized, Operator, operator_test

draw = DrawQuantized()
BYTES = "int8", "uint8"
ALL = "float32", *BYTES, "int16"
SIGNED = "float32", "int8", "int16"


def unary(kind, dtypes, settings=None, reach=(8, 6), suffix=""):
    for dtype in dtypes:
        x, y = draw.sweep(dtype, reach[0]), draw.result(dtype, reach[1])
        yield Operator(f"{kind.lower()}_{dtype}{suffix}", kind, [x], [y], settings)


def not_negative(case):
    x = case.inputs[0]
    least = 0.01 if x.scale is None else x.zero_point
    return replace(case, inputs=[replace(x, value=np.maximum(x.value, least))])


def prelu(dtype):
    slopes = replace(draw.fed(dtype, 1, 5, reach=1), role="constant")
    return Operator(
        f"prelu_{dtype}", "PRELU", [draw.fed(dtype, 2, 30, 5), slopes], [draw.result(dtype)]
    )


def squash(kind, x, y, suffix=""):
    return Operator(f"{kind.lower()}_{x.value.dtype}{suffix}", kind, [x], [y])


test_activations = operator_test(
    *unary("RELU", ALL),
    *unary("RELU6", ALL, reach=(9, 9)),
    *unary("RELU_N1_TO_1", ALL[:3], reach=(2, 2)),
    *unary("RELU_0_TO_1", ALL[:3], reach=(2, 2)),
    *unary("LEAKY_RELU", ALL, options("LeakyRelu", alpha=0.3)),
    *unary("LEAKY_RELU", ["int8"], options("LeakyRelu", alpha=-1.7), suffix="_negative"),
    *map(prelu, ALL[:3]),
    *unary("HARD_SWISH", ALL[:3]),
    *unary("HARD_SWISH", ["int8"], reach=(0.7, 0.5), suffix="_narrow"),
    *unary("HARD_SWISH", ["int8"], reach=(90, 80), suffix="_wide"),
    *unary("ELU", SIGNED[:2]),
    *unary("GELU", ALL[:3], options("Gelu")),
    *unary("GELU", ALL[:3], options("Gelu", approximate=True), suffix="_approximate"),
    *unary("TANH", ALL[:3], reach=(4, 1)),
    *unary("LOGISTIC", ["float32"]),
    squash("LOGISTIC", draw.sweep("int8", 8), result("int8", 1 / 256, -128)),
    squash("LOGISTIC", draw.sweep("uint8", 8), result("uint8", 1 / 256, 0)),
    *(
        squash(kind, replace(draw.sweep("int16"), scale=scale), result("int16", 2**-15), f"_{n}")
        for kind in ("LOGISTIC", "TANH")
        for n, scale in enumerate([2**-12, 2**-11 * 1.0005, 2**-13, 3.7e-4, 1e-5])
    ),
)

x = draw.floats(3, 7)

test_functions = operator_test(
    *unary("ABS", SIGNED),
    *unary("EXP", SIGNED, reach=(3, 15)),
    *unary("LOG", SIGNED[1:]),
    *map(not_negative, unary("LOG", ["float32"])),
    *map(not_negative, unary("RSQRT", SIGNED)),
    *map(not_negative, unary("SQRT", ["float32"])),
    *(
        case
        for kind in ("CEIL", "COS", "FLOOR", "NEG", "SIGN", "SIN", "SQUARE")
        for case in unary(kind, ["float32"])
    ),
    Operator("round", "ROUND", [fed([-2.5, -0.5, 0.4, 0.5, 1.5, 2.5])], [result("float32")]),
    Operator("logical_not", "LOGICAL_NOT", [fed(x > 0)], [result("bool")]),
    Operator(
        "bucketize",
        "BUCKETIZE",
        [fed(x)],
        [result("int32")],
        options("Bucketize", boundaries=[-1, 0, 0.5]),
    ),
    *(
        Operator(
            kind.lower(), kind, [fed((x + 1j * x[::-1]).astype("complex64"))], [result("float32")]
        )
        for kind in ("REAL", "IMAG", "COMPLEX_ABS")
    ),
)


def near_ties(dtype):
    """Reals at and beside the points where rounding changes, and beyond the range."""
    y = draw.result(dtype)
    ties = ((np.arange(-300, 300) + 0.5) * y.scale).astype(np.float32)
    x = np.concatenate(
        [ties, np.nextafter(ties, 0), np.nextafter(ties, 2 * ties), np.float32([9, -9])]
    )
    return Operator(f"quantize_{dtype}", "QUANTIZE", [fed(x)], [y])


SCALES = [0.02, 0.5, 0.001]

test_conversions = operator_test(
    *map(near_ties, ALL[1:]),
    *(
        Operator(f"requantize_{a}_{b}", "QUANTIZE", [draw.sweep(a)], [draw.result(b)])
        for a, b in [(a, b) for a in BYTES for b in BYTES] + [("int16", "int8"), ("int16", "int16")]
    ),
    Operator("requantize_int16_int32", "QUANTIZE", [draw.sweep("int16")], [result("int32", 1e-6)]),
    Operator(
        "requantize_int32_int8",
        "QUANTIZE",
        [fed(np.arange(-9000, 9000, 77, dtype="int32"), 1e-3)],
        [draw.result("int8", 6)],
    ),
    Operator(
        "quantize_channels",
        "QUANTIZE",
        [fed(x)],
        [replace(result("int8", SCALES), value=np.zeros((3, 7), "int8"))],
    ),
    *(
        Operator(f"dequantize_{t}", "DEQUANTIZE", [draw.sweep(t)], [result("float32")])
        for t in ALL[1:]
    ),
    Operator(
        "dequantize_channels",
        "DEQUANTIZE",
        [fed(draw.integers("int8", 5, 3), SCALES, 0, 1)],
        [result("float32")],
    ),
    Operator(
        "dequantize_float16", "DEQUANTIZE", [constant(x.astype("float16"))], [result("float32")]
    ),
    *(
        Operator(
            f"cast_to_{t}",
            "CAST",
            [fed([-3e9, -4e4, -300.5, -1.9, 0, 0.9, 254.9, 255, 4e4, 3e9])],
            [result(t)],
        )
        for t in ("uint8", "int16", "int32", "int64", "bool")
    ),
    Operator("cast_from_int64", "CAST", [fed(np.int64([-5, 2**40 + 3]))], [result("int32")]),
    Operator(
        "fake_quant",
        "FAKE_QUANT",
        [fed(x)],
        [result("float32")],
        options("FakeQuant", min=-1.0, max=1.5, num_bits=8),
    ),
)


def softmax(name, x, y, beta=1.0):
    return Operator(f"softmax_{name}", "SOFTMAX", [x], [y], options("Softmax", beta=beta))


PROBABILITIES = result("int8", 1 / 256, -128)

test_normalization = operator_test(
    softmax("float32", fed(x), result("float32"), beta=0.7),
    *(
        softmax(f"int8_{n}", draw.fed("int8", 40, columns, reach=reach), PROBABILITIES, beta)
        for n, (columns, reach, beta) in enumerate(
            [(2, 3, 1), (10, 0.1, 1), (12, 40, 1), (90, 9, 0.5), (1, 3, 1), (5, 9000, 1)]
        )
    ),
    softmax("uint8", draw.fed("uint8", 2, 20, 11, reach=8), result("uint8", 1 / 256, 0)),
    softmax("int8_to_int16", draw.fed("int8", 30, 11), result("int16", 2**-16, -32768)),
    *(
        softmax(f"int16_{n}", draw.fed("int16", 30, 9, reach=reach), result("int16", 2**-15))
        for n, reach in enumerate([0.5, 4, 30])
    ),
    Operator("log_softmax_float32", "LOG_SOFTMAX", [fed(x)], [result("float32")]),
    *(
        Operator(
            f"log_softmax_{dtype}_{reach}",
            "LOG_SOFTMAX",
            [draw.fed(dtype, 40, 3 * reach, reach=reach)],
            [result(dtype, 1 / 16, np.iinfo(dtype).max)],
        )
        for dtype in BYTES
        for reach in (1, 6, 25)
    ),
    Operator(
        "l2_float32",
        "L2_NORMALIZATION",
        [fed(x * np.float32([[1], [0], [1e-8]]))],
        [result("float32")],
        options("L2Norm"),
    ),
    *(
        Operator(
            f"l2_{dtype}_{size}",
            "L2_NORMALIZATION",
            [draw.fed(dtype, 300 // size, size)],
            [result(dtype, 1 / 128, np.iinfo(dtype).min + 128)],
            options("L2Norm"),
        )
        for dtype in BYTES
        for size in (1, 3, 100)
    ),
    Operator(
        "local_response",
        "LOCAL_RESPONSE_NORMALIZATION",
        [draw.fed("float32", 1, 2, 3, 9)],
        [result("float32")],
        options("LocalResponseNormalization", radius=2, bias=1.5, alpha=0.3, beta=0.75),
    ),
)
