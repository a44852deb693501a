"""Races the ops on some number of threads, and prints a line of JSON for each size of each.

TensorFlow's threads are fixed when it starts, so each count has a process of its own.
"""

import json
import re
import statistics
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import CallableOptions

import tfaot
from bench.context import TFAOT
from bench.ops import algebra, layers, movement, pointwise
from bench.ops.job import Job, Result
from bench.ops.table import Op
from bench.peers.load import CALLING_THREAD
from bench.peers.worker import median_ms
from bench.race import Rules, race, ratio
from harness import commands
from harness.compare import Array, assert_match, of_whole_model
from harness.graphs import Graph, trace

OPS = [*pointwise.OPS, *movement.OPS, *algebra.OPS, *layers.OPS]
TENSORFLOW = "TensorFlow"
TURN_MS = 12
# TensorFlow copies an input that is aligned to less.
ALIGNMENT = 64


def aligned(value: Array) -> Array:
    memory = np.empty(value.nbytes + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    copy = memory[start : start + value.nbytes].view(value.dtype).reshape(value.shape)
    copy[...] = value
    return copy


def open_session(graph: Graph, threads: int) -> tf.compat.v1.Session:
    with tf.Graph().as_default() as imported:
        tf.import_graph_def(graph.definition, name="")
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=threads, inter_op_parallelism_threads=CALLING_THREAD
    )
    return tf.compat.v1.Session(graph=imported, config=config)


def measure(op: Op, size: int, job: Job) -> Result:
    values = [aligned(value) for value in op.inputs(size)]
    graph = trace(op.function, [tf.TensorSpec(x.shape, x.dtype) for x in values])
    library = Path(job.scratch, f"{op.name} {size}.so")
    if not library.exists():
        flags = [*graph.flags(), f"--targets={job.targets}", "--emit=shared", "--prefix=op"]
        commands.tfaot(graph.save(library.with_suffix(".pb")), *flags, "-o", library).succeeded()

    with (
        open_session(graph, job.threads) as session,
        tfaot.load(library, threads=job.threads) as model,
    ):
        # The cheapest call that TensorFlow has. `Session.run` would add tens of microseconds.
        reference = session._make_callable_from_options(
            CallableOptions(feed=graph.inputs, fetch=graph.outputs)
        )
        expected = dict(zip(graph.outputs[: op.compared], reference(*values), strict=False))
        found = model.run({name: name for name in expected}, graph.feed(*values))
        try:
            assert_match(
                {name: np.asarray(x) for name, x in found.items()}, of_whole_model(expected)
            )
        except AssertionError as failure:
            return Result(op.name, str(size), job.threads, wrong=str(failure))
        calls = {TFAOT: partial(model, *values), TENSORFLOW: partial(reference, *values)}
        turns = {
            name: partial(median_ms, call, warm_up=TURN_MS / 2000) for name, call in calls.items()
        }
        times = race(turns, Rules(job.rounds, job.runs, TURN_MS))
    ours, theirs = (statistics.median(times[name]) for name in turns)
    shape = "x".join(map(str, values[0].shape))
    return Result(op.name, shape, job.threads, ours, theirs, ratio(times, TENSORFLOW, TFAOT))


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    for op in OPS:
        for size in op.sizes if re.search(job.pattern, op.name) else ():
            print(json.dumps(asdict(measure(op, size, job))), flush=True)


if __name__ == "__main__":
    main()
