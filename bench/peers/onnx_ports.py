"""Writes the LSTM and BERT with ONNX's fused operators, as someone who tunes for a peer would."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench import models
from bench.case import Case
from bench.peers.graph_ports import weights_by_name, weights_in_order_of_use
from harness.compare import Array

OPSET = 18
IR_VERSION = 9
CONTRIBUTED = "com.microsoft"


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, op: str, *operands: str | Array, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in operands]
        result = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [result], **attributes))
        return result

    def _constant(self, value: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name


def lstm(op: Builder, weights: Iterator[Array], frames: str) -> str:
    def next_gates() -> Array:
        admit, keep, update, emit = np.split(next(weights).T, 4)
        return np.expand_dims(np.concatenate([admit, emit, keep, update]), 0)

    x = op("Transpose", frames, perm=[1, 0, 2])
    for _ in range(models.LSTM_LAYERS):
        bias, kernel, recurrent = next_gates(), next_gates(), next_gates()
        biases = np.concatenate([bias, np.zeros_like(bias)], 1)
        x = op("LSTM", x, kernel, recurrent, biases, hidden_size=models.LSTM_UNITS)
        x = op("Squeeze", x, np.array([1]))
    return op("Transpose", x, perm=[1, 0, 2])


def bert_base(op: Builder, weights: Iterator[Array], ids: str, mask: str) -> str:
    def add_and_normalize(x: str, kernel: Array, skip: str) -> str:
        bias, scale, offset = next(weights), next(weights), next(weights)
        operands = op("MatMul", x, kernel), skip, scale, offset, bias
        epsilon = models.NORM_EPSILON
        return op("SkipLayerNormalization", *operands, epsilon=epsilon, domain=CONTRIBUTED)

    x = op("Add", op("Gather", next(weights), ids), next(weights)[:, : models.TOKENS])
    x = op("LayerNormalization", x, next(weights), next(weights), epsilon=models.NORM_EPSILON)
    for _ in range(models.LAYERS):
        query_key_value = [next(weights) for _ in range(6)]
        kernel = np.concatenate([w.reshape(models.WIDTH, -1) for w in query_key_value[::2]], 1)
        bias = np.concatenate([w.ravel() for w in query_key_value[1::2]])
        mixed = op("Attention", x, kernel, bias, mask, num_heads=models.HEADS, domain=CONTRIBUTED)
        x = add_and_normalize(mixed, next(weights).reshape(-1, models.WIDTH), x)
        hidden = op("FastGelu", op("MatMul", x, next(weights)), next(weights), domain=CONTRIBUTED)
        x = add_and_normalize(hidden, next(weights), x)
    return x


def port_to_onnx(case: Case, graph: Any) -> onnx.ModelProto:
    def describe(tensors: dict[str, Array]) -> list[Any]:
        return [
            helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape)
            for n, v in tensors.items()
        ]

    op = Builder()
    write: Any = {"lstm": lstm, "bert_base": bert_base}[case.name]
    weights = weights_by_name(graph) if write is lstm else weights_in_order_of_use(graph)
    result = write(op, weights, *case.inputs())
    op.nodes.append(helper.make_node("Identity", [result], list(case.outputs())))
    inputs, outputs = describe(case.inputs()), describe(case.outputs())
    return helper.make_model(
        helper.make_graph(op.nodes, "main", inputs, outputs, op.constants),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIBUTED, 1)],
        ir_version=IR_VERSION,
    )
