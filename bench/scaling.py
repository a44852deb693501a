"""Measures how the compiler's time and memory grow with a model's nodes and with its weights."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial, reduce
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


def save_graph(path: Path, build: Callable[[], tf.Tensor]) -> list[str]:
    with tf.Graph().as_default() as graph:
        tf.identity(build(), "y")
    path.write_bytes(graph.as_graph_def().SerializeToString())
    return [str(path), "--output=y"]


def placeholders(count: int, shape: list[int | None]) -> list[tf.Tensor]:
    return [tf.compat.v1.placeholder(tf.float32, shape, f"x{n}") for n in range(count)]


def columns(count: int) -> tf.Tensor:
    """A tabular model."""
    scaled = [x * (n + 2) - n for n, x in enumerate(placeholders(count, [None, 1]))]
    return tf.concat(scaled, 1) @ weights(count, 16)


def additions(count: int) -> tf.Tensor:
    return reduce(tf.add, placeholders(count + 1, [None, None]))


def conditionals(count: int) -> tf.Tensor:
    [x] = placeholders(1, [None, 32])
    for n in range(count):
        x = tf.cond(tf.reduce_sum(x) > n, partial(tf.tanh, x), partial(tf.add, x, n))
    return x


def save_equal_elements(path: Path, megabytes: int) -> list[str]:
    """As the slots of a fresh optimizer are."""
    module = tf.Module()
    module.slot = tf.Variable(tf.fill([megabytes * MEGABYTE // 4], 0.1))
    function = tf.function(lambda x: tf.reduce_sum(module.slot.assign(module.slot * x)))
    tf.saved_model.save(module, path, function.get_concrete_function(tf.TensorSpec([])))
    return [str(path)]


def save_tied_table(path: Path, megabytes: int) -> list[str]:
    """A language model gathers from its table of words, and multiplies by it."""

    def build() -> tf.Tensor:
        table = tf.constant(weights(megabytes * MEGABYTE // 4000, 1000))
        words = tf.gather(table, tf.compat.v1.placeholder(tf.int32, [None], "x"))
        return tf.matmul(words, table, transpose_b=True)

    return save_graph(path, build)


def measure(words: list[str], folder: Path) -> tuple[float, float, float]:
    """Returns the CPU seconds and the peak megabytes of a compilation, and its artifact's size."""
    # GNU time starts small. A child of this process would count TensorFlow's memory as its own.
    report = folder / "time.txt"
    timed = ["time", "--format=%U %S %M", f"--output={report}", str(TFAOT)]
    subprocess.run([*timed, *words, "-o", folder / "artifact"], check=True)
    user, system, kibibytes = map(float, report.read_text().split())
    return (
        user + system,
        kibibytes * 1024 / MEGABYTE,
        (folder / "artifact").stat().st_size / MEGABYTE,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", default="gfx803,sm_86,x86-64")
    parser.add_argument("--only", default="", help="only the models with this in their names")
    arguments = parser.parse_args()
    targets = f"--targets={arguments.targets}"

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

    for build, noun, fewest in (
        (columns, "inputs", 60),
        (additions, "additions of dynamic matrices", 6),
        (conditionals, "conditionals", 30),
    ):
        for count in fewest, 10 * fewest:
            models[f"{count} {noun}"] = partial(save_graph, build=partial(build, count))
    for size in 30, 300:
        models[f"{size} MB, a variable of equal elements"] = partial(
            save_equal_elements, megabytes=size
        )
    models["150 MB, a table that is gathered and multiplied"] = partial(
        save_tied_table, megabytes=150
    )

    print("| Model | CPU time, s | Peak memory, MB | Artifact, MB |\n|---|---:|---:|---:|")
    for name in filter(re.compile(arguments.only).search, models):
        with tempfile.TemporaryDirectory() as scratch:
            words = [*models[name](Path(scratch, "model")), targets]
            seconds, peak, artifact = measure(words, Path(scratch))
        print(f"| {name} | {seconds:.1f} | {peak:,.0f} | {artifact:,.1f} |", flush=True)


if __name__ == "__main__":
    main()
