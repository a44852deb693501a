"""Nodes that TensorFlow would not build. Each gets one error, which names it."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import tfaot

Attr = tf.compat.v1.AttrValue
IMAGE = np.zeros((1, 4, 4, 2), np.float32)
FILTER = np.zeros((2, 2, 2, 3), np.float32)
MATRIX = np.zeros((2, 3), np.float32)
ONES = [1, 1, 1, 1]
SAME = {"strides": ONES, "padding": "SAME"}

MALFORMED = {
    "no_inputs": ("ConcatV2", [], {}, "has 0 inputs"),
    "one_operand": ("Mul", [MATRIX], {}, "needs at least 2"),
    "mixed_types": ("AddV2", [MATRIX, 1], {}, "float32 and int32"),
    "root_of_integer": ("Sqrt", [4], {}, "must hold floating-point"),
    "sum_of_bools": ("AddV2", [True, True], {}, "must hold numbers"),
    "softmax_of_scalar": ("Softmax", [1.0], {}, "rank 1 or more"),
    "flat_image": ("Conv2D", [MATRIX, FILTER], SAME, "must have rank 4"),
    "zero_stride": ("Conv2D", [IMAGE, FILTER], SAME | {"strides": [1, 0, 1, 1]}, "positive"),
    "no_strides": ("Conv2D", [IMAGE, FILTER], {"padding": "SAME"}, "4 entries"),
    "no_padding": ("AvgPool", [IMAGE], {"ksize": ONES, "strides": ONES}, "'padding'"),
    "no_margins": ("Conv2D", [IMAGE, FILTER], SAME | {"padding": "EXPLICIT"}, "explicit_paddings"),
    "empty_filter": ("Conv2D", [IMAGE, FILTER[:0]], SAME, "window is empty"),
    "unequal_groups": ("Conv2D", [IMAGE, FILTER[:, :, :1]], SAME, "3 output channels"),
    "axis_too_high": ("Sum", [MATRIX, 2], {}, "axis 2 is out of range"),
    "repeated_axis": ("Transpose", [MATRIX, [1, -1]], {}, "twice"),
    "short_permutation": ("Transpose", [MATRIX, [1]], {}, "every axis"),
    "unequal_ranks": ("ConcatV2", [IMAGE, MATRIX, 3], {}, "4 and 2"),
    "no_parts": ("Split", [0, MATRIX], {"num_split": 0}, "into 0 equal parts"),
    "zero_step": ("StridedSlice", [MATRIX, [0], [1], [0]], {}, "stride of 0"),
    "many_subscripts": ("StridedSlice", [MATRIX, ONES, ONES, ONES], {}, "more subscripts"),
    "flat_margins": ("Pad", [MATRIX, ONES], {}, r"\[4\] and \[2,2\]"),
    "few_multiples": ("Tile", [MATRIX, [2]], {}, "1 and 2"),
    "enormous": ("Fill", [[2**31 - 1] * 4, 0.0], {}, "too large"),
    "deep_batch": ("GatherV2", [MATRIX, [0, 0], 0], {"batch_dims": 1}, "batch_dims=1"),
    "zero_block": ("DepthToSpace", [IMAGE], {"block_size": 0}, "block_size=0"),
    "short_term": ("Einsum", [MATRIX], {"equation": "i->i"}, "does not fit"),
    "two_ellipses": ("Einsum", [MATRIX], {"equation": "...i...->i"}, "one '...'"),
}


def attribute(value):
    if isinstance(value, list):
        return Attr(list=Attr.ListValue(i=value))
    return Attr(s=value.encode()) if isinstance(value, str) else Attr(i=value)


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_node_is_refused(name, tmp_path):
    kind, operands, attributes, pattern = MALFORMED[name]
    with tf.Graph().as_default() as graph:
        inputs = [tf.constant(operand).op.name for operand in operands]
    definition = graph.as_graph_def()
    attr = {key: attribute(value) for key, value in attributes.items()}
    definition.node.add(name="culprit", op=kind, input=inputs, attr=attr)
    model = tmp_path / "model.pb"
    model.write_bytes(definition.SerializeToString())

    compiled = tfaot(model, "--output=culprit", "-o", tmp_path / "model")
    compiled.refused(rf"node 'culprit' \({kind}\).*{pattern}")
