"""Writes TensorFlow Lite models operator by operator, and runs them on the reference kernels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import numpy.typing as npt
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

from harness.compare import Array, Tensors, of_whole_model

Resolver = tf.lite.experimental.OpResolverType


@dataclass(frozen=True)
class Operand:
    """A tensor of a model. Its `role` is "fed", "constant", "state" or "result"."""

    role: str
    value: Array
    scale: float | Sequence[float] | None = None
    zero_point: int = 0
    axis: int = 0

    def dequantized(self) -> "Operand":
        if self.scale is None:
            return self
        shape = [-1 if axis == self.axis else 1 for axis in range(self.value.ndim)]
        real = (self.value - np.float64(self.zero_point)) * np.reshape(self.scale, shape)
        return replace(self, value=real.astype(np.float32), scale=None)


def as_array(value: npt.ArrayLike) -> Array:
    """Python's own numbers become int32 and float32."""
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    array = np.asarray(value)
    return array.astype({"i": np.int32, "f": np.float32}.get(array.dtype.kind, array.dtype))


def fed(value: npt.ArrayLike, *quantization: Any) -> Operand:
    return Operand("fed", as_array(value), *quantization)


def constant(value: npt.ArrayLike, *quantization: Any) -> Operand:
    return Operand("constant", as_array(value), *quantization)


def state(shape: Sequence[int], dtype: npt.DTypeLike, *quantization: Any) -> Operand:
    return Operand("state", np.zeros(shape, dtype), *quantization)


def result(dtype: npt.DTypeLike, *quantization: Any) -> Operand:
    return Operand("result", np.zeros((), dtype), *quantization)


def options(kind: str, **fields: Any) -> Any:
    """As in options("Pool2D", stride_w=2, padding="VALID")."""
    enums = {
        "padding": schema.Padding,
        "fused_activation_function": schema.ActivationFunctionType,
        "mode": schema.MirrorPadMode,
    }
    table = getattr(schema, f"{kind}OptionsT")()
    for name, value in fields.items():
        first, *rest = name.split("_")
        attribute = first + "".join(word.title() for word in rest)
        if not hasattr(table, attribute):
            raise AttributeError(f"{kind}Options has no {name}")
        if name.endswith("type"):
            value = tensor_type(value)
        setattr(table, attribute, getattr(enums[name], value) if name in enums else value)
    return table


def tensor_type(dtype: npt.DTypeLike) -> int:
    return int(getattr(schema.TensorType, np.dtype(dtype).name.upper()))


def pack(table: Any, identifier: bytes) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())


class LiteModel:
    """One subgraph. `inputs` and `outputs` grow as tensors are added and exposed."""

    def __init__(self, dynamic_shapes: bool = False) -> None:
        self.dynamic_shapes = dynamic_shapes
        self.inputs: dict[str, Array] = {}
        self.outputs: list[str] = []
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.operators = [], []
        self.graph.inputs, self.graph.outputs = [], []
        self.root = schema.ModelT()
        self.root.version, self.root.subgraphs = 3, [self.graph]
        self.root.operatorCodes, self.root.buffers = [], [schema.BufferT()]

    def add_buffer(self, data: bytes) -> int:
        self.root.buffers.append(buffer := schema.BufferT())
        buffer.data = np.frombuffer(data, np.uint8)
        return len(self.root.buffers) - 1

    def add_tensor(self, name: str, operand: Operand) -> int:
        number = len(self.graph.tensors)
        self.graph.tensors.append(tensor := schema.TensorT())
        tensor.name, tensor.shape = name, list(operand.value.shape)
        tensor.type, tensor.isVariable = tensor_type(operand.value.dtype), operand.role == "state"
        if operand.scale is not None:
            tensor.quantization = quantization = schema.QuantizationParametersT()
            quantization.scale = np.ravel(operand.scale).tolist()
            quantization.zeroPoint = [operand.zero_point] * len(quantization.scale)
            quantization.quantizedDimension = operand.axis
        if operand.role == "constant":
            tensor.buffer = self.add_buffer(operand.value.tobytes())
        if operand.role == "fed":
            self.graph.inputs.append(number)
            self.inputs[name] = operand.value
            tensor.shapeSignature = [-1] * operand.value.ndim if self.dynamic_shapes else None
        return number

    def add_operator(
        self,
        kind: str,
        inputs: Sequence[int],
        outputs: Sequence[int],
        settings: Any = None,
        intermediates: Sequence[int] = (),
    ) -> None:
        """A `kind` that is no builtin's name is a custom op, whose `settings` are bytes."""
        self.graph.operators.append(operator := schema.OperatorT())
        operator.opcodeIndex = len(self.root.operatorCodes)
        operator.inputs, operator.outputs = list(inputs), list(outputs)
        operator.intermediates = list(intermediates)
        self.root.operatorCodes.append(code := schema.OperatorCodeT())
        code.builtinCode = getattr(schema.BuiltinOperator, kind, schema.BuiltinOperator.CUSTOM)
        code.version = 2 if kind == "BROADCAST_TO" else 1  # It has no version 1.
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        if code.builtinCode == schema.BuiltinOperator.CUSTOM:
            code.customCode, operator.customOptions = kind, list(settings or b"")
        elif settings is not None:
            operator.builtinOptions = settings
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(settings).__name__[:-1]
            )

    def expose(self, tensor: int) -> None:
        self.graph.outputs.append(tensor)
        self.outputs.append(self.graph.tensors[tensor].name)

    def to_bytes(self) -> bytes:
        return pack(self.root, b"TFL3")

    def save(self, path: Path) -> Path:
        path.write_bytes(self.to_bytes())
        return path


def interpret(
    model: bytes, inputs: Tensors, resolver: Any = Resolver.BUILTIN_REF, calls: int = 1
) -> Mapping[str, Array]:
    """Tensors go by their own names, not by a signature's."""
    interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    ports = {port["name"]: port["index"] for port in interpreter.get_input_details()}
    interpreter.allocate_tensors()
    for _ in range(calls):
        for name, value in inputs.items():
            interpreter.set_tensor(ports[name], value)
        interpreter.invoke()
    outputs = interpreter.get_output_details()
    return of_whole_model({port["name"]: interpreter.get_tensor(port["index"]) for port in outputs})
