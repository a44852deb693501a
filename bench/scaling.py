"""Measures how the compiler's time and memory grow with a model's nodes and with its weights."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import numpy.typing as npt
import tensorflow as tf

TFAOT = Path(__file__).parent.parent / "build/bin/tfaot"
MEGABYTE = 10**6
RANDOM = np.random.default_rng(0)


def weights(*shape: int) -> npt.NDArray[np.float32]:
    return RANDOM.random(shape, np.float32)


def dense_block(x: tf.Tensor) -> tf.Tensor:
    width = x.shape[1]
    y = tf.nn.relu(tf.nn.bias_add(tf.matmul(x, weights(width, width)), weights(width)))
    return x + y - tf.reduce_mean(y, -1, keepdims=True)


def save_chain(
    path: Path, shape: list[int | None], is_done: Callable[[tf.Graph, int], bool]
) -> list[str]:
    """Writes a frozen graph of dense blocks."""
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, shape, "x")
        blocks = 0
        while not is_done(graph, blocks):
            x = dense_block(x)
            blocks += 1
    path.write_bytes(graph.as_graph_def().SerializeToString())
    return [str(path)]


def save_nodes(path: Path, nodes: int, batch: int | None) -> list[str]:
    return save_chain(path, [batch, 32], lambda graph, _: graph.version >= nodes)


def save_weights(path: Path, megabytes: int, as_variables: bool) -> list[str]:
    width = 1000
    count = megabytes * MEGABYTE // (4 * width * width)
    if not as_variables:
        return save_chain(path, [1, width], lambda _, blocks: blocks == count)
    module = tf.Module()
    module.layers = [tf.Variable(weights(width, width)) for _ in range(count)]

    def call(x: tf.Tensor) -> tf.Tensor:
        for layer in module.layers:
            x = tf.nn.relu(x @ layer)
        return x

    function = tf.function(call, input_signature=[tf.TensorSpec([1, width])], autograph=False)
    tf.saved_model.save(module, path, function)
    return [str(path)]


def measure(words: list[str], folder: Path) -> tuple[float, float]:
    """Returns the CPU seconds and the peak megabytes of one compilation."""
    # GNU time starts small. A child of this process would count TensorFlow's memory as its own.
    report = folder / "time.txt"
    timed = ["time", "--format=%U %S %M", f"--output={report}", str(TFAOT)]
    subprocess.run([*timed, *words, "-o", folder / "artifact"], check=True)
    user, system, kibibytes = map(float, report.read_text().split())
    return user + system, kibibytes * 1024 / MEGABYTE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", default="gfx803,sm_86,x86-64")
    targets = f"--targets={parser.parse_args().targets}"

    models: dict[str, Callable[[Path], list[str]]] = {}
    for batch, label in (1, "fixed"), (None, "open"):
        for nodes in 2000, 20000:
            models[f"{nodes:,} nodes, {label} batch"] = partial(
                save_nodes, nodes=nodes, batch=batch
            )
    for as_variables, label in (False, "GraphDef"), (True, "SavedModel"):
        for size in 100, 1000:
            models[f"{size:,} MB, {label}"] = partial(
                save_weights, megabytes=size, as_variables=as_variables
            )

    print("| Model | CPU time, s | Peak memory, MB |\n|---|---|---|")
    for name, save in models.items():
        with tempfile.TemporaryDirectory() as scratch:
            seconds, peak = measure([*save(Path(scratch, "model")), targets], Path(scratch))
        print(f"| {name} | {seconds:.1f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
