"""Measures how far rounding can move each element of a graph's outputs (Monte Carlo arithmetic).

TensorFlow runs a copy of the graph in which every op that rounds is disturbed at random. An output
moves only through the elements that it depends on, so a huge value elsewhere excuses nothing. An op
that is not listed here is not disturbed, and so must be exact.
"""

import functools
import itertools
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from harness.compare import (
    OP_TOLERANCES,
    Array,
    Tensors,
    bits_differ,
    one_op_bound,
    widened,
    with_bounds,
)


def any_of(patterns: str) -> Callable[[str], object]:
    return re.compile("|".join(patterns.split())).fullmatch


# The value is exact, but the sign of a zero and the bits of a NaN are not defined. PTX does not
# say which NaN even `neg` and `abs` give.
is_exact_in_value = any_of("""
    Abs Cast Ceil ClipByValue Floor Max Maximum Min Minimum Neg Relu6? Relu6?Grad Rint Round
    (Fractional)?MaxPool(V2|3D)? .*(Scatter|ScatterNd|Segment|Reduce|Sparse)(Max|Min)(imum|Sparse)?
""")

# The error is relative to the result.
is_elementwise = any_of("""
    Acosh? Add AddV2 Angle Asinh? Atan[2h]? BiasAdd(V1)? ComplexAbs Cosh? Div DivNoNan Elu Erfc?
    Exp Expm1 Inv LeakyRelu Log Log1p Mul MulNoNan Pow RealDiv Reciprocal Rsqrt Selu Sigmoid Sign
    Sinh? Softplus Softsign Sqrt Square SquaredDifference Sub Tanh? Xdivy Xlog1py Xlogy
    (Elu|Inv|LeakyRelu|Reciprocal|Rsqrt|Selu|Sigmoid|Softplus|Softsign|Sqrt)Grad
    SparseDenseCwise.* Sparse(TensorDense)?Add Inplace(Add|Sub) AudioSpectrogram
""")

# The error is relative to the terms, which may cancel. A rounded sum is the exact sum of disturbed
# terms, so the operands of these are disturbed too. Special functions are sums of series.
is_sum = any_of("""
    AccumulateNV2 AddN BiasAddGrad Cross Cum.* EuclideanNorm L2Loss Mean Prod Sum TanhGrad
    .*MatMul.* Einsum XlaLaunch .*Conv([23]D.*)? .*DepthwiseConv.* Dilation2D
    .*AvgPool.* MaxPool.*Grad.* MirrorPadGrad
    .*BatchNorm.* LRN.* .*Softmax.* CTC.* .*LSTM.* GRUBlockCell
    .*Segment(Sum|Mean|Prod|SqrtN).* SparseReduceSum.* .*Bincount
    ScatterNd .*Scatter.*(Add|Sub|Mul|Div) Assign(Add|Sub).* .*Apply.*
    I?R?FFT.* Mfcc
    Resize(Area|Bicubic|Bilinear|.*Grad) CropAndResize ScaleAndTranslate ImageProjective.*
    Adjust.* HSVToRGB RGBToHSV NonMaxSuppressionV5
    .*Cholesky .*Determinant .*MatrixInverse .*Solve(Ls)? .*SelfAdjointEigV2 .*Svd Lu Qr
    MatrixSquareRoot
    Bessel.* Betainc Dawsn Digamma Erfinv Expint Fresnel.* Igammac? Lgamma Ndtri Polygamma Spence
    Zeta LinSpace Range RaggedRange Dequantize FakeQuant.* QuantizeAndDequantize.*
    _UnaryOpsComposition .*Normal(V2)?
""")

# Runs come in pairs of opposite sign, so that a threshold close to a value is crossed in one.
MAX_RUNS = 16
# Disturbances may cancel each other, so each is this much smaller than the bound that it sets.
MARGIN = 4


def margin_of(dtype: np.dtype[Any]) -> int:
    """A smaller disturbance of a half would be rounded away."""
    return 1 if dtype.itemsize == 2 else MARGIN


def inner_terms(op: str, result: Array) -> Array | int:
    """The size of terms that cancel within an op, where no noise in its operands shows them."""
    if op in {"Elu", "Selu"}:  # TensorFlow computes exp(x) - 1.
        return np.asarray(result <= 0)
    if op.endswith(("Svd", "SelfAdjointEigV2")):  # Rotations mix the largest value into each.
        return np.asarray(np.abs(result).max(-1, keepdims=True, initial=0))
    return 0


@np.errstate(all="ignore")
def disturbed(value: Array, run: int, source: str, op: str) -> Array:
    """Every reader of one `source` gets the same noise."""
    value = np.asarray(value)
    random = np.random.default_rng([run // 2, zlib.crc32(source.encode())])
    noise = random.uniform(-1, 1, (2, *value.shape))
    rounds = not is_exact_in_value(op)
    size = (-1) ** run * rounds * OP_TOLERANCES[value.dtype.name] / margin_of(value.dtype)
    real, imaginary = size * (noise + np.sign(noise)) / 2
    moved = value * (1 + real + (1j * imaginary if np.iscomplexobj(value) else 0))
    moved = moved + real * inner_terms(op, value)
    moved = np.where(np.isfinite(moved.astype(value.dtype)), moved, value).astype(value.dtype)
    # Giving zeros and NaNs either sign shows that their bits are unspecified.
    for part in (moved.real, moved.imag) if np.iscomplexobj(value) else (moved,):
        np.copysign(part, np.array((-1) ** run, part.dtype), part, where=~(np.abs(part) > 0))
    return moved


def input_types(node: Any, signature: Any) -> Iterator[tf.DType | None]:
    """None for a reference to a variable."""
    attrs = {attr.name: attr.default_value for attr in signature.attr} | dict(node.attr)
    for argument in signature.input_arg:
        if argument.type_list_attr:
            types = list(attrs[argument.type_list_attr].list.type)
        else:
            count = attrs[argument.number_attr].i if argument.number_attr else 1
            types = [argument.type or attrs[argument.type_attr].type] * count
        yield from (None if argument.is_ref else tf.as_dtype(number) for number in types)


def is_compiled(node_or_function: Any) -> bool:
    attrs = node_or_function.attr
    return "_XlaMustCompile" in attrs and bool(attrs["_XlaMustCompile"].b)


def updates_variable(op: str) -> bool:
    first = op_def_registry.get(op).input_arg[:1]
    return any(argument.is_ref or argument.type == tf.resource for argument in first)


class DisturbedGraph:
    """A copy of a graph, with a node that adds noise on each edge where rounding may show."""

    def __init__(self, original: tf.compat.v1.GraphDef, outputs: Tensors) -> None:
        self.definition = tf.compat.v1.GraphDef()
        self.definition.CopyFrom(original)
        self.run = 0
        self._owner = tf.Graph()  # It keeps the Python functions of the new nodes alive.
        functions = self.definition.library.function
        self._signatures = {function.signature.name: function.signature for function in functions}
        # What a variable was given is a term of the sum that updates it.
        self._sums_in_variables = any(
            is_sum(node.op) and node.op not in self._signatures and updates_variable(node.op)
            for body in (original.node, *(function.node_def for function in functions))
            for node in body
        )

        types = {name: tf.as_dtype(value.dtype) for name, value in outputs.items()}
        self.fetches = self._disturb_body(self.definition.node, "", {n: n for n in types}, types)
        for function in itertools.filterfalse(is_compiled, functions):
            types = {out.name: tf.as_dtype(out.type) for out in function.signature.output_arg}
            function.ret.update(
                self._disturb_body(function.node_def, ":output:0", function.ret, types)
            )

    def _op_of(self, node: Any) -> str:
        """A call that XLA compiles cannot be disturbed within, so it counts as one op."""
        if is_compiled(node):
            return "XlaLaunch"
        return "" if node.op in self._signatures else str(node.op)

    def _disturb_body(
        self, nodes: Any, suffix: str, results: Mapping[str, str], types: Mapping[str, tf.DType]
    ) -> dict[str, str]:
        """Returns the tensors that replace `results`. `suffix` spells a node's first output."""
        ops = {node.name: self._op_of(node) for node in nodes}

        def add_noise(tensor: str, dtype: tf.DType | None, source: str, op: str) -> str:
            if dtype is None or dtype.name not in OP_TOLERANCES:
                return tensor
            with self._owner.as_default():
                noisy = tf.numpy_function(
                    lambda value: disturbed(value, self.run, source, op),
                    [tf.compat.v1.placeholder(dtype)],
                    dtype,
                    name="disturbance",
                )
            nodes.append(noisy.op.node_def)
            nodes[-1].input[0] = tensor
            return f"{noisy.op.name}{suffix}"

        def as_produced(tensor: str, dtype: tf.DType | None) -> str:
            op = ops.get(tensor.partition(":")[0], "")
            is_loose = is_exact_in_value(op) or is_elementwise(op) or is_sum(op)
            return add_noise(tensor, dtype, tensor, op) if is_loose else tensor

        for node in list(nodes):
            signature = self._signatures.get(node.op) or op_def_registry.get(node.op)
            has_terms = is_sum(ops[node.name]) or (
                self._sums_in_variables and node.op.startswith("Assign")
            )
            for position, dtype in enumerate(input_types(node, signature)):
                tensor = as_produced(node.input[position], dtype)
                if has_terms:
                    tensor = add_noise(tensor, dtype, f"{node.name}<{position}", "Sum")
                node.input[position] = tensor
        return {name: as_produced(tensor, types[name]) for name, tensor in results.items()}


Run = Callable[[tf.compat.v1.GraphDef, Mapping[str, str]], Tensors]


def with_measured_bounds(
    definition: tf.compat.v1.GraphDef, outputs: Tensors, run: Run
) -> dict[str, Array]:
    """`run` fetches tensors from a graph, with the inputs that gave `outputs`."""
    graph = functools.cache(lambda: DisturbedGraph(definition, outputs))

    @functools.cache
    def rerun(number: int) -> Tensors:
        graph().run = number
        try:
            return run(graph().definition, graph().fetches)
        except tf.errors.InvalidArgumentError:  # The noise took a value out of an op's domain.
            return outputs

    def bounds(name: str) -> Iterator[Array]:
        value = outputs[name]
        for number in range(MAX_RUNS):
            if (other := rerun(number)[name]).shape == value.shape:
                distance = np.abs(widened(other) - widened(value))
                # Noise may leave a function's domain, as it does for a power that must be whole.
                bound = np.where(
                    np.isfinite(distance), margin_of(value.dtype) * distance, one_op_bound(value)
                )
                yield np.where(bits_differ(other, value), bound, -np.inf)

    return {n: with_bounds(value, functools.partial(bounds, n)) for n, value in outputs.items()}
