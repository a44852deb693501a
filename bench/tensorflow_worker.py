"""Times a frozen graph in TensorFlow: tensorflow_worker CASE THREADS OUTPUTS.npz

It saves the outputs and prints a line when it is ready. Then, for each count of runs that it reads,
it prints their median in milliseconds.
"""

import functools
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

from bench.case import Case
from harness.compare import Array

WARM_UP_RUNS = 3
TUNING_RUNS = 7
# As inter_op_parallelism_threads, this runs ops on the calling thread.
CALLING_THREAD = -1

Run = Callable[[], list[Array]]


def load(case: Case, threads: int, inter_op_threads: int) -> Run:
    """Opens a session with Grappler's default rewrites, and makes sure that it uses oneDNN."""
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(case.model.read_bytes()), name="")
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=threads,
        inter_op_parallelism_threads=inter_op_threads,
        use_per_session_threads=inter_op_threads != CALLING_THREAD,
    )
    session = tf.compat.v1.Session(graph=graph, config=config)
    feeds = {f"{name}:0": value for name, value in case.inputs().items()}
    run = functools.partial(session.run, [f"{name}:0" for name in case.outputs()], feeds)

    executed = tf.compat.v1.RunMetadata()
    run(options=tf.compat.v1.RunOptions(output_partition_graphs=True), run_metadata=executed)
    ops = {node.op for partition in executed.partition_graphs for node in partition.node}
    if not any(op.startswith("_Mkl") for op in ops):
        raise RuntimeError("TensorFlow is not using oneDNN")
    return run


def median_ms(run: Run, runs: int) -> float:
    times = []
    for _ in range(WARM_UP_RUNS + runs):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[WARM_UP_RUNS:])


def main() -> None:
    case, threads, outputs = Case(Path(sys.argv[1])), int(sys.argv[2]), sys.argv[3]
    # Whether running ops side by side pays depends on the model, so TensorFlow gets the better.
    candidates = [load(case, threads, inter_op) for inter_op in (CALLING_THREAD, threads)]
    run = min(candidates, key=lambda candidate: median_ms(candidate, TUNING_RUNS))
    np.savez(outputs, **dict(zip(case.outputs(), run(), strict=True)))
    print("ready", flush=True)
    for line in sys.stdin:
        print(median_ms(run, int(line)), flush=True)


if __name__ == "__main__":
    main()
