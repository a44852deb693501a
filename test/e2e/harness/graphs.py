"""Builds GraphDefs, and asks TensorFlow what they compute."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from harness import rounding
from harness.compare import Array, Tensors


@dataclass(frozen=True)
class Graph:
    definition: tf.compat.v1.GraphDef
    inputs: list[str]
    outputs: list[str]

    def save(self, path: Path) -> Path:
        """Writes the text form if the path ends in .pbtxt, and otherwise the binary one."""
        as_text = path.suffix == ".pbtxt"
        tf.io.write_graph(self.definition, str(path.parent), path.name, as_text=as_text)
        return path

    def flags(self) -> list[str]:
        """Tell the compiler where to cut."""
        return [f"--input={n}" for n in self.inputs] + [f"--output={n}" for n in self.outputs]

    def has_float64(self) -> bool:
        return "DT_DOUBLE" in (text := str(self.definition)) or "DT_COMPLEX128" in text

    def feed(self, *values: Array) -> dict[str, Array]:
        return dict(zip(self.inputs, values, strict=True))

    def evaluate(self, inputs: Tensors) -> dict[str, Array]:
        """TensorFlow's outputs, which tell `assert_match` how much they may be rounded."""
        outputs = run_graph(inputs, self.definition, {name: name for name in self.outputs})
        return self.with_rounding_bounds(inputs, outputs)

    def with_rounding_bounds(self, inputs: Tensors, outputs: Tensors) -> dict[str, Array]:
        """For outputs that are already known."""
        run = functools.partial(run_graph, dict(inputs))
        return rounding.with_measured_bounds(self.definition, outputs, run)


def run_graph(
    inputs: Tensors, definition: tf.compat.v1.GraphDef, fetches: Mapping[str, str]
) -> dict[str, Array]:
    """Runs the nodes as they are written, without Grappler's rewrites."""
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        tf.import_graph_def(definition, name="")
        values = session.run(
            {name: f"{node}:0" for name, node in fetches.items()},
            {f"{name}:0": value for name, value in inputs.items()},
        )
    return {name: np.asarray(value) for name, value in values.items()}


def load(path: Path, inputs: Iterable[str], outputs: Iterable[str]) -> Graph:
    return Graph(tf.compat.v1.GraphDef.FromString(path.read_bytes()), list(inputs), list(outputs))


def trace(function: Callable[..., Any], specs: Sequence[tf.TensorSpec], scope: str = "") -> Graph:
    """Applies TensorFlow ops to placeholders in0, in1, ... and names the results out0, out1, ..."""
    with tf.Graph().as_default() as graph, graph.name_scope(scope):
        inputs = [
            tf.compat.v1.placeholder(spec.dtype, spec.shape, name=f"in{index}")
            for index, spec in enumerate(specs)
        ]
        results = tf.nest.flatten(function(*inputs))
        outputs = [tf.identity(result, name=f"out{index}") for index, result in enumerate(results)]
    return Graph(graph.as_graph_def(), node_names(inputs), node_names(outputs))


def freeze(model: Callable[..., Any], specs: Sequence[tf.TensorSpec]) -> Graph:
    """Freezes a Keras model, or any function with variables, as TensorFlow 2's users do."""
    function = tf.function(lambda *inputs: model(*inputs), autograph=False)
    frozen = convert_variables_to_constants_v2(function.get_concrete_function(*specs))
    return Graph(frozen.graph.as_graph_def(), node_names(frozen.inputs), node_names(frozen.outputs))


def merge(graphs: Iterable[Graph]) -> Graph:
    """Puts graphs that were traced in different scopes side by side."""
    merged = Graph(tf.compat.v1.GraphDef(), [], [])
    functions: dict[str, Any] = {}
    for graph in graphs:
        versions = merged.definition.versions
        versions.producer = max(versions.producer, graph.definition.versions.producer)
        merged.definition.node.extend(graph.definition.node)
        merged.inputs.extend(graph.inputs)
        merged.outputs.extend(graph.outputs)
        functions |= {f.signature.name: f for f in graph.definition.library.function}
    merged.definition.library.function.extend(functions.values())
    return merged


def node_names(tensors: Iterable[tf.Tensor]) -> list[str]:
    return [tensor.op.name for tensor in tensors]


@contextlib.contextmanager
def control_flow_v1() -> Iterator[None]:
    """Makes loops and branches of Switch and Merge. It also serves as a decorator."""
    tf.compat.v1.disable_control_flow_v2()
    try:
        yield
    finally:
        tf.compat.v1.enable_control_flow_v2()


def in_float64(function: Callable[[tf.Tensor], Any]) -> Callable[[tf.Tensor], list[tf.Tensor]]:
    """A precise reference. Adding 0 gives its results the tolerance of one op of their own type."""
    return lambda x: [tf.cast(y, x.dtype) + 0 for y in function(tf.cast(x, tf.float64))]


def allow_old_ops() -> None:
    """Gives the graph that is being traced an early version, which still has the removed ops."""
    tf.import_graph_def(tf.compat.v1.GraphDef(versions={"producer": 8}))
