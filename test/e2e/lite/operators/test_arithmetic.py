from dataclasses import replace

import numpy as np

from harness.lite import constant, fed, options, result
from harness.lite_table import DrawQuantized, Operator, like, operator_test

draw = DrawQuantized(1)
ALL = "float32", "int8", "uint8", "int16"


def binary(kind, dtypes, reach=4):
    for dtype in dtypes:
        for name, other, activation in ("same", (4, 9, 20), "NONE"), ("broadcast", (9, 1), "RELU6"):
            yield Operator(
                f"{kind.lower()}_{dtype}_{name}",
                kind,
                [draw.fed(dtype, 4, 9, 20), draw.fed(dtype, *other, reach=5)],
                [draw.result(dtype, reach)],
                options(kind.title(), fused_activation_function=activation),
            )


def by_shifts(kind, first, second):
    inputs = [fed(draw.integers("int16", 300), 2.0**power) for power in (first, second)]
    y = result("int16", 2.0 ** max(first, second))
    return Operator(f"{kind.lower()}_shifts_{-first}", kind, inputs, [y], options(kind.title()))


def away_from_zero(case):
    """The reference kernel shifts a tiny dividend by more than its width."""

    def moved(x):
        return np.where(abs(x.value - np.float32(x.zero_point)) < 8, x.value + 20, x.value)

    return replace(case, inputs=[replace(x, value=moved(x)) for x in case.inputs])


a, b = np.int32([[7, -7, 9], [-9, 0, 100]]), np.int32([2, -2, -4])
u, v = draw.floats(2, 3), draw.floats(3)

test_arithmetic = operator_test(
    *binary("ADD", ALL),
    *binary("SUB", ALL),
    *binary("MUL", ALL, reach=9),
    *map(away_from_zero, binary("DIV", ["float32", "uint8"])),
    *(by_shifts(kind, *powers) for kind in ("ADD", "SUB") for powers in [(-15, -12), (-11, -12)]),
    *(
        Operator(
            f"{kind.lower()}_int32",
            kind,
            [fed(a), fed(b)],
            [result("int32")],
            options(kind.title(), fused_activation_function="RELU"),
        )
        for kind in ("ADD", "SUB", "MUL", "DIV")
    ),
    Operator(
        "mul_complex",
        "MUL",
        [fed((u + 2j).astype("complex64")), fed((v * 1j + 1).astype("complex64"))],
        [result("complex64")],
        options("Mul"),
    ),
    *(
        Operator(
            f"squared_difference_{t}",
            "SQUARED_DIFFERENCE",
            [draw.fed(t, 40, 9), draw.fed(t, 9)],
            [draw.result(t, 20)],
        )
        for t in ALL[:2]
    ),
    *(
        Operator(
            f"{kind.lower()}_{x.value.dtype}", kind, [x, replace(x, value=x.value[::-1])], [like(x)]
        )
        for kind in ("MAXIMUM", "MINIMUM")
        for x in (fed(u), draw.fed("int8", 30))
    ),
    *(
        Operator(f"{kind.lower()}_{x.dtype}", kind, [fed(x), fed(y)], [result(x.dtype)])
        for kind in ("FLOOR_DIV", "FLOOR_MOD")
        for x, y in [(a, b), (u * 5, v)]
    ),
    Operator("pow", "POW", [fed(abs(u)), fed(v)], [result("float32")]),
    Operator("atan2", "ATAN2", [fed(u), fed(u[::-1])], [result("float32")]),
    Operator("add_n", "ADD_N", [fed(u), fed(2 * u), constant(u[::-1])], [result("float32")]),
    Operator("xor", "BITWISE_XOR", [fed(a), fed(b)], [result("int32")]),
    Operator("right_shift", "RIGHT_SHIFT", [fed(a), fed([1, 0, 40])], [result("int32")]),
    *(
        Operator(kind.lower(), kind, [fed(u > 0), fed(v > 0)], [result("bool")])
        for kind in ("LOGICAL_AND", "LOGICAL_OR")
    ),
)


def comparisons(kind):
    bytes_ = draw.sweep("int8")
    column = replace(draw.sweep("int8", 2), value=draw.integers("int8", 20, 1))
    for name, inputs in ("int32", [fed(a), fed(-a[::-1])]), ("int8", [bytes_, column]):
        yield Operator(f"{kind.lower()}_{name}", kind, inputs, [result("bool")])


test_comparisons = operator_test(
    *(
        case
        for kind in ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
        for case in comparisons(kind)
    )
)


def reduction(kind, x, axes, y=None, keep_dims=False, **more):
    name = f"{kind.lower()}_{x.value.dtype}_{'_'.join(str(axis % 9) for axis in axes)}"
    settings = options("Reducer", keep_dims=keep_dims)
    return Operator(name, kind, [x, axes], [y or like(x)], settings, **more)


def exact_sum(x, y):
    """The reference kernel reads int8 as uint8. These scales leave nothing to round."""
    total = (x.value.astype(int) - x.zero_point).sum(1) * 2 + y.zero_point
    return lambda *_: [np.clip(total, -128, 127).astype("int8")]


SMALL = fed(np.int8(draw.random.integers(-20, 10, (30, 6))), 0.5, -5)
SUM = result("int8", 0.25, 3)
IDS = constant([0, 0, 1, 1, 2])
ROWS = draw.fed("float32", 5, 3)
TIED = fed(np.int8(draw.random.integers(-4, 4, (6, 20))), 0.1, 1)

test_reductions = operator_test(
    *(
        reduction("MEAN", draw.fed(dtype, 3, 7, 5, 16), axes, draw.result(dtype, 1), keep_dims)
        for dtype in ALL
        for axes, keep_dims in [([1, 2], True), ([-1], False), ([0, 2], False)]
    ),
    *(reduction("SUM", draw.fed(t, 30, 6), [1], draw.result(t, 9)) for t in ("float32", "uint8")),
    reduction("SUM", SMALL, [1], SUM, formula=exact_sum(SMALL, SUM)),
    reduction("MEAN", fed(a), [1]),
    reduction("REDUCE_PROD", fed(u), [0]),
    *(
        reduction("REDUCE_PROD", draw.fed(t, 2, 30, 2), [0, 2], draw.result(t, 9), only_static=True)
        for t in ("int8", "int16")
    ),
    *(
        reduction(kind, draw.fed(t, 4, 5), [0])
        for kind in ("REDUCE_MAX", "REDUCE_MIN")
        for t in ALL
    ),
    *(reduction(kind, fed(u > 0), [1], keep_dims=True) for kind in ("REDUCE_ANY", "REDUCE_ALL")),
    Operator(
        "arg_max", "ARG_MAX", [TIED, [1]], [result("int32")], options("ArgMax", output_type="int32")
    ),
    Operator(
        "arg_min",
        "ARG_MIN",
        [fed(u), -2],
        [result("int64")],
        options("ArgMin", output_type="int64"),
    ),
    Operator("top_k", "TOPK_V2", [TIED, 7], [like(TIED), result("int32")]),
    Operator("top_k_int16", "TOPK_V2", [fed(u), [2]], [result("float32"), result("int16")]),
    Operator(
        "cumsum",
        "CUMSUM",
        [fed(u), 1],
        [result("float32")],
        options("Cumsum", exclusive=True, reverse=True),
    ),
    Operator("segment_sum", "SEGMENT_SUM", [ROWS, IDS], [result("float32")]),
    *(
        Operator(
            f"unsorted_{kind.lower()}",
            f"UNSORTED_SEGMENT_{kind}",
            [ROWS, [2, 0, -1, 2, 3], 4],
            [result("float32")],
        )
        for kind in ("SUM", "PROD", "MAX", "MIN")
    ),
)
