from dataclasses import replace

import numpy as np

from harness.lite import constant, fed, options, result
from harness.lite_table import DrawQuantized, Operator, like, operator_test

draw = DrawQuantized(3)


def moves(dtype):
    x = draw.fed(dtype, 4, 2, 6, 8)
    fill = replace(x, role="constant", value=x.value.flat[0])
    margins = [[0, 1], [1, 0], [2, 3], [0, 0]]

    def case(name, kind, inputs, settings=None, outputs=1, **more):
        return Operator(f"{name}_{dtype}", kind, inputs, [like(x)] * outputs, settings, **more)

    def other(value):
        return replace(x, value=value)

    yield case("reshape", "RESHAPE", [x, [6, -1]])
    yield case("old_reshape", "RESHAPE", [x], options("Reshape", new_shape=[-1, 8, 2]))
    yield case("to_scalar", "RESHAPE", [other(x.value.flat[:1])], options("Reshape", new_shape=[0]))
    yield case("expand", "EXPAND_DIMS", [x, -2])
    yield case("squeeze", "SQUEEZE", [other(x.value[:1, :1])], options("Squeeze", squeeze_dims=[1]))
    yield case("transpose", "TRANSPOSE", [x, [3, 0, 2, 1]])
    yield case(
        "concatenate",
        "CONCATENATION",
        [x, other(x.value[:, :, :1])],
        options("Concatenation", axis=-2),
    )
    yield case("pack", "PACK", [x, other(x.value[::-1])], options("Pack", values_count=2, axis=1))
    yield case("unpack", "UNPACK", [x], options("Unpack", num=2, axis=1), outputs=2)
    yield case("split", "SPLIT", [2, x], options("Split", num_splits=3), outputs=3)
    yield case("split_v", "SPLIT_V", [x, [3, -1], 3], options("SplitV", num_splits=2), outputs=2)
    yield case("pad", "PAD", [x, margins])
    yield case("pad_v2", "PADV2", [x, margins, fill])
    yield case("mirror", "MIRROR_PAD", [x, margins], options("MirrorPad", mode="SYMMETRIC"))
    yield case("slice", "SLICE", [x, [1, 0, 2, 0], [2, -1, 3, 5]])
    masks = options("StridedSlice", begin_mask=4, end_mask=1, shrink_axis_mask=2)
    yield case("strided", "STRIDED_SLICE", [x, [1, -1, 0, 7], [0, 0, 5, 0], [2, 1, 1, -3]], masks)
    offsets = options("StridedSlice", offset=True)
    yield case("offset", "STRIDED_SLICE", [x, [1, 0, 2, 3], [2, 2, 3, 4], [1, 1, 1, 1]], offsets)
    masks = options("StridedSlice", ellipsis_mask=1, new_axis_mask=2)
    yield case("ellipsis", "STRIDED_SLICE", [x, [0, 0, 1], [0, 0, 5], [1, 1, 2]], masks)
    yield case("gather", "GATHER", [x, fed([[5, 0], [1, 1]])], options("Gather", axis=2))
    yield case(
        "gather_batched",
        "GATHER",
        [x, fed([[1], [0], [7], [2]])],
        options("Gather", axis=-1, batch_dims=1),
    )
    yield case("gather_nd", "GATHER_ND", [x, [[3, 1], [0, 0]]])
    yield case("tile", "TILE", [x, [1, 2, 1, 2]])
    yield case("reverse", "REVERSE_V2", [x, [2]])
    yield case("broadcast", "BROADCAST_TO", [other(x.value[0, :, :1]), [3, 2, 5, 8]])
    yield case("to_depth", "SPACE_TO_DEPTH", [x], options("SpaceToDepth", block_size=2))
    yield case("from_depth", "DEPTH_TO_SPACE", [x], options("DepthToSpace", block_size=2))
    yield case("to_batch", "SPACE_TO_BATCH_ND", [x, [2, 3], [[1, 1], [0, 3]]])
    yield case("from_batch", "BATCH_TO_SPACE_ND", [x, [2, 2], [[0, 1], [2, 0]]])
    yield case("select", "SELECT", [fed([True, False, False, True]), x, other(x.value[::-1])])
    yield case("select_v2", "SELECT_V2", [fed(draw.floats(6, 1) > 0), x, fill])
    update = other(x.value[:2, :1, :3, ::-1])
    yield case("update", "DYNAMIC_UPDATE_SLICE", [x, update, constant([3, -1, 2, 0])])
    yield case("dilate", "DILATE", [x, [1, 3, 2, 1], fill])


test_moves = operator_test(*moves("float32"), *moves("int8"))

m = draw.floats(2, 3, 4)
TABLE = draw.integers("int8", 5, 4)
FLOAT, INT = result("float32"), result("int32")

test_others = operator_test(
    Operator(
        "concatenate_scales",
        "CONCATENATION",
        [draw.sweep("uint8", reach) for reach in (1, 3, 7)],
        [draw.result("uint8")],
        options("Concatenation"),
    ),
    Operator("embedding", "EMBEDDING_LOOKUP", [fed([1, 0, 1]), m], [FLOAT]),
    Operator(
        "embedding_bytes", "EMBEDDING_LOOKUP", [fed([4, 0, 2]), constant(TABLE, 0.1)], [FLOAT]
    ),
    Operator(
        "embedding_rows",
        "EMBEDDING_LOOKUP",
        [fed([4, 0, 2]), constant(TABLE, [1, 2, 3, 4, 5])],
        [FLOAT],
    ),
    Operator("shape", "SHAPE", [fed(m)], [result("int64")], options("Shape", out_type="int64")),
    Operator("rank", "RANK", [fed(m)], [INT]),
    Operator("fill", "FILL", [[2, 3], fed(1.5)], [FLOAT]),
    Operator("zeros", "ZEROS_LIKE", [fed(m)], [FLOAT]),
    Operator("range", "RANGE", [fed(9), 1, -3], [INT]),
    Operator("broadcast_args", "BROADCAST_ARGS", [[2, 1, 3], [4, 1]], [INT]),
    Operator(
        "one_hot",
        "ONE_HOT",
        [fed([[0, 2], [-1, 1]]), 3, 5.0, -1.0],
        [FLOAT],
        options("OneHot", axis=1),
    ),
    Operator("where", "WHERE", [fed(m > 0)], [result("int64")]),
    Operator(
        "unique",
        "UNIQUE",
        [fed([3, 1, 3, 7, 1])],
        [INT, result("int64")],
        options("Unique", idx_out_type="int64"),
    ),
    Operator("scatter", "SCATTER_ND", [[[2], [0], [2]], fed(m[0]), [5, 4]], [FLOAT]),
    Operator(
        "to_dense",
        "SPARSE_TO_DENSE",
        [[[0, 1], [2, 0]], [3, 2], fed([1.5, 2.5]), -1.0],
        [FLOAT],
        options("SparseToDense"),
    ),
    Operator("diagonal", "MATRIX_DIAG", [fed(m)], [FLOAT]),
    Operator("set_diagonal", "MATRIX_SET_DIAG", [fed(m), fed(m[..., 0] + 9)], [FLOAT]),
    Operator(
        "reverse_sequence",
        "REVERSE_SEQUENCE",
        [fed(m), fed([4, 2])],
        [FLOAT],
        options("ReverseSequence", seq_dim=2),
    ),
    Operator("bitcast", "BITCAST", [fed(np.int32([1, -2]))], [result("int16")], only_static=True),
)
