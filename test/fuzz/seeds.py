"""Writes what a fuzzer starts from: its inputs in FOLDER/seeds, and their companions in FOLDER."""

import argparse
import io
import json
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf

from differential.openings import cases_by_family
from differential.program import draw_program
from differential.trials import is_valid
from harness.commands import compile_model, execute, tfaot
from harness.graphs import trace
from harness.lite import LiteModel
from harness.lite_table import every_operator
from harness.table import Trial

MOST_GRAPH_BYTES = 6000
# As FileFormat.h has them.
FORMATS = "unknown npy npz json csv tsv txt raw png jpg wav".split()  # noqa: SIM905
# As InputFuzzer.cpp has them.
INPUT, LITERAL, LABELS, STATE, CONFIG = range(5)


class Counter(tf.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.total, self.weights = tf.Variable(tf.zeros([2])), tf.Variable(tf.ones([2, 2]))

    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        return self.total.assign_add(tf.reduce_sum(x @ self.weights, 0)) + 0


def save_counter(folder: Path) -> Path:
    counter = Counter()
    call = tf.function(counter.__call__).get_concrete_function(tf.TensorSpec([None, 2]))
    tf.saved_model.save(counter, str(folder), call)
    return folder / "saved_model.pb"


def every_graph(folder: Path) -> Iterator[bytes]:
    yield save_counter(folder).read_bytes()
    yield str(trace(tf.nn.softmax, [tf.TensorSpec([2, 3])]).definition).encode()
    for program in filter(is_valid, map(draw_program, range(150))):
        yield program.built[0].definition.SerializeToString()
    for number, case in enumerate(case for family in cases_by_family() for case in family):
        is_dynamic = not case.only_static and (bool(case.only_dynamic) or number % 2 == 1)
        yield Trial(case, is_dynamic).graph.definition.SerializeToString()


def graph(folder: Path) -> Iterator[bytes]:
    return (seed for seed in every_graph(folder) if len(seed) <= MOST_GRAPH_BYTES)


def tflite(_: Path) -> Iterator[bytes]:
    for number, operator in enumerate(every_operator()):
        operator.add_to(model := LiteModel(dynamic_shapes=number % 2 == 1))
        if len(seed := model.to_bytes()) <= MOST_GRAPH_BYTES:
            yield seed


def checkpoint(folder: Path) -> Iterator[bytes]:
    """All are zeros, so that one shard serves them, and checksums hold wherever they point."""
    for dtype in tf.bool, tf.float32, tf.complex128:
        for slices in ["10 4 0,6:-", "10 4 6,4:-"], ["10 4 -:0,1", "10 4 -:1,3"]:
            shapes = [(6, 4), (4, 4)] if "6" in slices[0] else [(10, 1), (10, 3)]
            tf.raw_ops.SaveV2(
                prefix=str(folder / "model"),
                tensor_names=["whole", "sliced", "sliced"],
                shape_and_slices=["", *slices],
                tensors=[tf.zeros(shape, dtype) for shape in [(10, 4), *shapes]],
            )
            yield (folder / "model.index").read_bytes()


def artifact(folder: Path) -> Iterator[bytes]:
    """An object that holds only the manifest, since all else would take the mutations."""
    model = save_counter(folder)
    for flag in "--targets=x86-64", "--targets=opencl-c,sm_86", "--emit=libtensorflow":
        tfaot(model, flag, "--ptxas=none", "-o", "compiled", cwd=folder).succeeded()
        words = "--dump-section", ".tfaot.manifest=bytes", "compiled"
        execute("llvm-objcopy-22", *words, cwd=folder).succeeded()
        words = "-Ibinary", "-Oelf64-x86-64", "--rename-section=.data=.tfaot.manifest"
        execute("llvm-objcopy-22", *words, "bytes", "object", cwd=folder).succeeded()
        yield (folder / "object").read_bytes()
    execute("llvm-ar-22", "rc", "archive", "object", cwd=folder).succeeded()
    yield (folder / "archive").read_bytes()


def written(save: Callable[..., object], *values: object, **named: object) -> bytes:
    save(stream := io.BytesIO(), *values, **named)
    return stream.getvalue()


def input_files() -> Iterator[tuple[str, tuple[int, ...], bytes]]:
    table = np.arange(6, dtype=np.float32).reshape(2, 3)
    for value in table, table.T, table.astype(">i8"), table.astype(np.complex64):
        yield "npy", (-1, -1), written(np.save, value)
    for save in np.savez, np.savez_compressed:
        yield "npz", (2, 3), written(save, x=table, y=table)
    for tree in table.tolist(), {"x": [[True, -1e3, "NaN"]]}, {"instances": [{"x": [1, 2, 3]}]}:
        yield "json", (-1, 3), json.dumps(tree).encode()
    for encoding in "utf-8-sig", "utf-16":
        yield "csv", (-1, 3), 'a,"b ""c""",d\r\n1,2.5e1,-inf\n0x1,true,3\n'.encode(encoding)
    yield "tsv", (2, -1), b"1\t2\n3\t4\n"
    yield "txt", (-1,), b"# note\n1,5;2\n"
    yield "raw", (-1, 3), table.tobytes()
    for channels in 1, 3, 4:
        pixels = np.arange(63 * channels, dtype=np.uint8).reshape(7, 9, channels)
        yield "png", (1, -1, -1, 3), tf.io.encode_png(pixels).numpy()
        yield "png", (channels, 4, 4), tf.io.encode_png(pixels.astype(np.uint16)).numpy()
        for is_progressive in (False, True)[: 2 * (channels < 4)]:
            yield "jpg", (5, 5, 3), tf.io.encode_jpeg(pixels, progressive=is_progressive).numpy()
    yield "wav", (-1, 2), tf.audio.encode_wav(table.T / 8, 16000).numpy()


def inputs(folder: Path) -> Iterator[bytes]:
    def head(purpose: int, format: str = "unknown", shape: tuple[int, ...] = (3, 1)) -> bytes:
        sizes = (*shape, 1, 1, 1)[:4]
        return struct.pack("4B4b", purpose, FORMATS.index(format), 0, len(shape), *sizes)

    for format, shape, contents in input_files():
        yield head(INPUT, format, shape) + contents
    yield head(LITERAL) + b"[[1],[2],[3e0]]"
    yield head(LABELS, "txt") + b"0 cat\n1 dog\n2 emu\n"
    yield head(LABELS, "csv") + b'index,name\n0,"a,b"\n1,c\n2,d\n'
    yield head(LABELS, "json") + rb'{"0": ["n1", "a"], "1": "\ud83d\ude00", "2": "c"}'
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0}, intra_op_parallelism_threads=2)
    yield head(CONFIG) + config.SerializeToString()
    with tempfile.TemporaryDirectory() as scratch:
        counter = compile_model(save_counter(Path(scratch)))
        execute(counter, "--input=[[1,2]]", f"--save-state={folder}/state").succeeded()
    yield head(STATE, shape=(2,)) + (folder / "state").read_bytes()


def main() -> None:
    makers = {
        "graph": graph,
        "tflite": tflite,
        "checkpoint": checkpoint,
        "artifact": artifact,
        "input": inputs,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", choices=makers)
    parser.add_argument("folder", type=lambda name: Path(name).absolute())
    arguments = parser.parse_args()
    partial = arguments.folder / "partial"
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for number, seed in enumerate(makers[arguments.fuzzer](arguments.folder)):
        (partial / str(number)).write_bytes(seed)
    partial.rename(arguments.folder / "seeds")


if __name__ == "__main__":
    main()
