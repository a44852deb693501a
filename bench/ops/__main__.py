"""Races ops or steps on some number of threads, and prints a line of JSON for each.

TensorFlow's threads are fixed when it starts, so each count has a process of its own. Both engines
are called from Python, and both return new arrays.
"""

import json
import re
import shutil
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import CallableOptions

import tfaot
from bench.ops import algebra, dynamic, layers, movement, pointwise
from bench.ops.job import Job, Result
from bench.ops.steps import STEPS, Step
from bench.ops.table import Op
from bench.peers.load import CALLING_THREAD
from bench.peers.worker import median_ms
from bench.race import Rules, race, ratio
from harness import commands
from harness.compare import Array, assert_match, of_whole_model
from harness.graphs import Graph, trace

OPS = [*pointwise.OPS, *movement.OPS, *algebra.OPS, *layers.OPS, *dynamic.OPS]
OP_TURN_MS = 12
STEP_TURN_MS = 150
# TensorFlow copies an input that is aligned to less.
ALIGNMENT = 64


def aligned(value: Array) -> Array:
    memory = np.empty(value.nbytes + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    copy = memory[start : start + value.nbytes].view(value.dtype).reshape(value.shape)
    copy[...] = value
    return copy


def load(name: str, save: Callable[[Path], Sequence[commands.Word]], job: Job) -> tfaot.Model:
    """`save` writes the model in a folder, and returns the compiler's arguments for it."""
    library = Path(job.scratch, f"{name}.so")
    if not library.exists():
        flags = f"--targets={job.targets}", "--emit=shared", "--prefix=op"
        folder = Path(job.scratch, name)
        commands.tfaot(*save(folder), *flags, "-o", library).succeeded()
        shutil.rmtree(folder)
    return tfaot.load(library, threads=job.threads)


def compare(
    ours: Callable[[], Any], theirs: Callable[[], Any], count: int | None, rules: Rules
) -> dict[str, Any]:
    """Checks the first `count` results, and gives the rest of a `Result`."""
    found = ours()
    if not isinstance(found, dict):
        found = {"out0": found}
    expected = {f"out{n}": value for n, value in enumerate(list(theirs())[:count])}
    try:
        assert_match(found, of_whole_model(expected))
    except AssertionError as failure:
        return {"wrong": str(failure)}
    calls = {"tfaot_ms": ours, "tensorflow_ms": theirs}
    warm_up = rules.turn_ms / 2000
    times = race({key: partial(median_ms, f, warm_up=warm_up) for key, f in calls.items()}, rules)
    medians = {key: statistics.median(values) for key, values in times.items()}
    return {**medians, "speed_up": ratio(times, "tensorflow_ms", "tfaot_ms")}


def open_session(graph: Graph, threads: int) -> tf.compat.v1.Session:
    with tf.Graph().as_default() as imported:
        tf.import_graph_def(graph.definition, name="")
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=threads, inter_op_parallelism_threads=CALLING_THREAD
    )
    return tf.compat.v1.Session(graph=imported, config=config)


def race_op(op: Op, size: int, job: Job) -> Result:
    values = [aligned(value) for value in op.inputs(size)]
    specs = [tf.TensorSpec([None] * x.ndim if op.is_dynamic else x.shape, x.dtype) for x in values]
    graph = trace(op.function, specs)

    def save(folder: Path) -> list[commands.Word]:
        return [graph.save(folder / "model.pb"), *graph.flags()]

    with open_session(graph, job.threads) as session, load(f"{op.name} {size}", save, job) as model:
        # The cheapest call that TensorFlow has. `Session.run` would add tens of microseconds.
        reference = session._make_callable_from_options(
            CallableOptions(feed=graph.inputs, fetch=graph.outputs)
        )
        calls = partial(model, *values), partial(reference, *values)
        figures = compare(*calls, op.compared, Rules(job.rounds, job.runs, OP_TURN_MS))
    return Result(op.name, "x".join(map(str, values[0].shape)), job.threads, **figures)


def race_step(name: str, step: Step, job: Job) -> Result:
    feeds = {f"in{n}": value for n, value in enumerate(step.inputs)}
    specs = [tf.TensorSpec(x.shape, x.dtype, key) for key, x in feeds.items()]

    def named(*inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        return {f"out{n}": value for n, value in enumerate(step.function(*inputs))}

    function = tf.function(named, autograph=False).get_concrete_function(*specs)

    def save(folder: Path) -> list[commands.Word]:
        module = tf.Module()
        module.state = list(step.variables)
        tf.saved_model.save(module, folder, function)
        return [folder]

    tensors = [tf.constant(value) for value in step.inputs]
    with load(name, save, job) as model:
        calls = partial(model, feeds), lambda: function(*tensors).values()
        figures = compare(*calls, 1, Rules(job.rounds, job.runs, STEP_TURN_MS))
    return Result(name, "", job.threads, **figures)


def race_all(job: Job) -> Iterator[Result]:
    is_chosen = re.compile(job.pattern).search
    if job.has_state:
        tf.config.threading.set_intra_op_parallelism_threads(job.threads)
        tf.config.threading.set_inter_op_parallelism_threads(job.threads)
        return (race_step(name, make(), job) for name, make in STEPS.items() if is_chosen(name))
    return (race_op(op, size, job) for op in OPS if is_chosen(op.name) for size in op.sizes)


if __name__ == "__main__":
    for result in race_all(Job(**json.loads(sys.argv[1]))):
        print(json.dumps(asdict(result)), flush=True)
