"""The time to compile ResNet-50, and the size of what comes out."""

import time

import tensorflow as tf

from bench.cache import cached_case
from bench.context import Context
from bench.engines import confine
from bench.markdown import figure, row, table, verdict
from harness.commands import HEADLINE_TARGETS, TFAOT, execute
from harness.graphs import load

CORES = 2
SECONDS = {"x86-64-avx2": 10, HEADLINE_TARGETS: 40}
MEGABYTES_BEYOND_WEIGHTS = 3


def compiling(context: Context) -> None:
    case = cached_case("resnet50")
    table(f"Compiling ResNet-50 on {CORES} cores", "Targets", "Seconds", "At most", "Holds")
    for targets, limit in SECONDS.items():
        command = [*confine(CORES), str(TFAOT), str(case.model), f"--targets={targets}"]
        began = time.perf_counter()
        execute(*command, "-o", context.scratch / targets).succeeded()
        seconds = time.perf_counter() - began
        row(f"`{targets}`", figure(seconds), limit, verdict(seconds <= limit))

    # The model's own weights, so that any second form of them in the artifact counts against it.
    constants = [
        n.attr["value"].tensor for n in load(case.model, [], []).definition.node if n.op == "Const"
    ]
    weights = sum(tf.make_ndarray(constant).nbytes for constant in constants) / 1e6
    size = (context.scratch / HEADLINE_TARGETS).stat().st_size / 1e6
    columns = "Artifact", "Weights", "Beyond them", f"At most {MEGABYTES_BEYOND_WEIGHTS}"
    table("ResNet-50's artifact, MB", "Targets", *columns)
    cells = [f"{megabytes:.1f}" for megabytes in (size, weights, size - weights)]
    row(f"`{HEADLINE_TARGETS}`", *cells, verdict(size - weights <= MEGABYTES_BEYOND_WEIGHTS))
