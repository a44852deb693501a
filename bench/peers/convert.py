"""Converts a model for a peer: convert CASE SOURCE TARGET

Every size is fixed, which is what the peers are fastest with.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench.case import Case
from bench.peers.catalog import GRAPH
from bench.peers.interface import Interface

# The newest that tf2onnx writes.
OPSET = 18
IREE_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-opt-data-tiling",
    "--iree-preprocessing-pass-pipeline="
    "builtin.module(util.func(iree-preprocessing-convert-conv-to-channels-last))",
]


def read_graph(path: Path) -> Any:
    import tensorflow as tf

    return tf.compat.v1.GraphDef.FromString(path.read_bytes())


def to_graph(interface: Interface, source: Path, target: Path) -> None:
    import tensorflow as tf

    from bench.peers.graph_ports import port_dtln

    graph = port_dtln(interface, source) if source.is_dir() else read_graph(source)
    for node in graph.node:
        if node.name in interface.inputs:
            shape = tf.TensorShape(interface.inputs[node.name].shape)
            node.attr["shape"].shape.CopyFrom(shape.as_proto())
    target.write_bytes(graph.SerializeToString())


def to_while(interface: Interface, source: Path, target: Path) -> None:
    from bench.peers.graph_ports import port_lstm

    target.write_bytes(port_lstm(interface, read_graph(source)).SerializeToString())


def to_fused(interface: Interface, source: Path, target: Path) -> None:
    from bench.peers.onnx_ports import port_to_onnx

    target.write_bytes(port_to_onnx(interface.case, read_graph(source)).SerializeToString())


def to_onnx(interface: Interface, source: Path, target: Path) -> None:
    import tf2onnx

    def tensors(names: Any) -> list[str]:
        return [f"{name}:0" for name in names]

    model, _ = tf2onnx.convert.from_graph_def(
        read_graph(source),
        input_names=tensors(interface.inputs),
        output_names=tensors(interface.outputs),
        inputs_as_nchw=tensors(interface.nchw_inputs),
        outputs_as_nchw=tensors(interface.nchw_outputs),
        tensors_to_rename={f"{name}:0": name for name in (*interface.inputs, *interface.outputs)},
        opset=OPSET,
    )
    model.graph.name = "main"
    target.write_bytes(model.SerializeToString())


def to_litert(interface: Interface, source: Path, target: Path) -> None:
    if interface.case.is_lite:
        target.symlink_to(source)
        return

    import tensorflow as tf

    converter = tf.compat.v1.lite.TFLiteConverter(
        read_graph(source),
        input_tensors=None,
        output_tensors=None,
        input_arrays_with_shape=[(name, list(v.shape)) for name, v in interface.inputs.items()],
        output_arrays=interface.outputs,
    )
    target.write_bytes(converter.convert())


def to_openvino(interface: Interface, source: Path, target: Path) -> None:
    import openvino as ov

    def find(ports: Any, name: str) -> Any:
        return next(port.node for port in ports if port.names & {name, f"{name}:0"})

    model = ov.Core().read_model(source)
    if interface.case.is_lite:
        model.reshape({name: value.shape for name, value in interface.inputs.items()})
    results = [find(model.outputs, name).input_value(0) for name in interface.outputs]
    parameters = [find(model.inputs, name) for name in interface.inputs]
    ov.save_model(ov.Model(results, parameters), target, compress_to_fp16=False)


def to_iree(interface: Interface, source: Path, target: Path) -> None:
    tools = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as scratch:
        imported = Path(scratch, "model.mlir")
        subprocess.run([tools / "iree-import-onnx", source, "-o", imported], check=True)
        subprocess.run([tools / "iree-compile", *IREE_FLAGS, imported, "-o", target], check=True)


def main() -> None:
    folder, source, target = map(Path, sys.argv[1:])
    by_name = {GRAPH: to_graph, "while.pb": to_while, "fused.onnx": to_fused}
    by_suffix = {".onnx": to_onnx, ".tflite": to_litert, ".xml": to_openvino, ".vmfb": to_iree}
    convert = by_name.get(target.name) or by_suffix[target.suffix]
    convert(Interface(Case(folder), target.name), source, target)


if __name__ == "__main__":
    main()
