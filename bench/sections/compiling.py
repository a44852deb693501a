"""The time to compile deep CNNs, and the size of what comes out."""

import re
import time

import tensorflow as tf

from bench.cache import cached_case
from bench.case import Case
from bench.context import Context
from bench.engines import confine
from bench.markdown import figure, row, table, verdict
from harness.commands import HEADLINE_TARGETS, TFAOT, execute
from harness.graphs import load

CORES = 2
SECONDS = {"x86-64-avx2": 10, HEADLINE_TARGETS: 40}
MEGABYTES_BEYOND_WEIGHTS = 3.5
DEEP_CNNS = "resnet50", "efficientnet_b0", "inception_v3", "densenet121"
SECONDS_PER_KERNEL = 0.1


def time_compiling(context: Context, case: Case, targets: str) -> tuple[float, int]:
    """Returns the seconds, and the number of distinct kernels."""
    command = [*confine(CORES), str(TFAOT), str(case.model), f"--targets={targets}"]
    began = time.perf_counter()
    summary = execute(*command, "-o", context.scratch / targets).succeeded().stderr
    return time.perf_counter() - began, int(re.findall(r"(\d+) kernels", summary)[-1])


def each_kernel(context: Context) -> None:
    columns = "Seconds", "Kernels", "For each", f"At most {SECONDS_PER_KERNEL}"
    table(f"Compiling for `x86-64` on {CORES} cores", "Model", *columns)
    for name in DEEP_CNNS:
        seconds, kernels = time_compiling(context, cached_case(name), "x86-64")
        each = seconds / kernels
        row(name, figure(seconds), kernels, figure(each), verdict(each <= SECONDS_PER_KERNEL))


def compiling(context: Context) -> None:
    each_kernel(context)
    case = cached_case("resnet50")
    table(f"Compiling ResNet-50 on {CORES} cores", "Targets", "Seconds", "At most", "Holds")
    for targets, limit in SECONDS.items():
        seconds, _ = time_compiling(context, case, targets)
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
