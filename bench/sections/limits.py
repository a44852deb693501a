"""How near tfaot comes to the core's peak on large work, and to no time at all on tiny work."""

import re
import statistics
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

from bench.cache import cached_case, record
from bench.case import Case
from bench.context import TFAOT, Context, tfaot_turn
from bench.engines import confine
from bench.markdown import figure, row, table, verdict
from bench.race import race, ratio
from harness.commands import ROOT, execute
from harness.compare import Array
from harness.graphs import trace

MATMUL_SIZE = 1024
MATMUL_SHARE = 0.92
# Twice the multiply-adds of its convolutions and its dense layer, done directly.
RESNET_GFLOP = 7.716
RESNET_SHARE = 0.85
TINY_WIDTHS = (32, 64, 16)
TINY_MICROSECONDS = 2

PEAK = "peak"
PEAK_FLAGS = {"avx512": "-mavx512f -mfma", "avx2": "-mavx2 -mfma", "avx": "-mavx", "sse2": "-msse2"}
# From Core 2 to Ivy Bridge, the instructions that a core issues while it does one multiply-add.
ISSUE_WIDTH = 4
PEAK_COLUMNS = "Variant", "GFLOP/s", "Peak", "Share"


def draw(*shapes: tuple[int, ...]) -> list[Array]:
    random = np.random.default_rng(0)
    return [random.standard_normal(shape, np.float32) for shape in shapes]


def small_case(folder: Path, function: Callable[..., tf.Tensor], values: list[Array]) -> Case:
    folder.mkdir()
    case = Case(folder)
    graph = trace(function, [tf.TensorSpec(value.shape) for value in values])
    graph.save(case.model)
    record(case, graph, values)
    return case


def print_share(context: Context, case: Case, gflop: float, variant: str, target: float) -> None:
    """The peak takes its turns too, because the clock drifts."""
    program = context.scratch / f"peak-{variant}"
    flags = ["-O2", "-ffp-contract=fast", *PEAK_FLAGS[variant].split()]
    execute("clang-22", *flags, ROOT / "bench/peak.c", "-o", program).succeeded()
    turns = {
        TFAOT: tfaot_turn(context.compile(case, targets="x86-64"), case, 1, f"cpu:{variant}"),
        PEAK: lambda _: 1000 * gflop / float(execute(*confine(1), program).succeeded().stdout),
    }
    times = race(turns, context.rules)
    rates = [figure(1000 * gflop / statistics.median(times[name])) for name in (TFAOT, PEAK)]
    share = ratio(times, PEAK, TFAOT)
    row(case.name, variant, *rates, f"{share:.1%}", verdict(share >= target))


def instructions_per_product(artifact: Path, variant: str) -> float:
    """In the microkernel's loop, which is the innermost one that multiplies most."""
    symbol = f"--disassemble-symbols=tfaot_{variant}_contract_0"
    listing = execute("llvm-objdump-22", "--no-show-raw-insn", symbol, artifact).succeeded().stdout
    code = [(int(at, 16), text) for at, text in re.findall(r"^ *(\w+):\s+(.*)", listing, re.M)]
    loops = [
        [text for at, text in code if int(jump[1], 16) <= at <= end]
        for end, last in code
        if (jump := re.match(r"j\w+\s+0x(\w+)", last))
    ]
    innermost = [loop for loop in loops if sum(text.startswith("j") for text in loop) == 1]
    products, length = max((sum("mulps" in text for text in loop), len(loop)) for loop in innermost)
    return length / products


def matmul(context: Context) -> None:
    left, right = draw(*[(MATMUL_SIZE, MATMUL_SIZE)] * 2)
    cases = [
        small_case(context.scratch / "input by weights", lambda x: x @ right, [left]),
        small_case(context.scratch / "input by input", tf.matmul, [left, right]),
    ]
    listing = execute(
        context.compile(cases[0], targets="x86-64"), "--list-devices", "--json"
    ).json()
    usable = {device["name"] for device in listing["devices"] if device["usable"]}
    title = f"Matmul {MATMUL_SIZE}³, one thread"
    table(title, "Operands", *PEAK_COLUMNS, f"At least {MATMUL_SHARE:.0%}")
    for case in cases:
        for variant in PEAK_FLAGS:
            if f"cpu:{variant}" in usable:
                print_share(context, case, 2e-9 * MATMUL_SIZE**3, variant, MATMUL_SHARE)

    table("Instructions for each multiply-add", "Variant", "Microkernel", f"At most {ISSUE_WIDTH}")
    for variant in "avx", "sse2":
        counted = instructions_per_product(context.compile(cases[0], targets="x86-64"), variant)
        row(variant, f"{counted:.2f}", verdict(counted <= ISSUE_WIDTH))


def sse2(context: Context) -> None:
    title = "SSE2, one thread, counting the direct algorithm's operations"
    table(title, "Model", *PEAK_COLUMNS, f"At least {RESNET_SHARE:.0%}")
    print_share(context, cached_case("resnet50"), RESNET_GFLOP, "sse2", RESNET_SHARE)


def tiny_case(folder: Path) -> Case:
    features, hidden, classes = TINY_WIDTHS
    value, *weights = draw(
        (1, features), (features, hidden), (hidden,), (hidden, classes), (classes,)
    )

    def classify(x: tf.Tensor) -> tf.Tensor:
        return tf.nn.softmax(tf.nn.relu(x @ weights[0] + weights[1]) @ weights[2] + weights[3])

    return small_case(folder, classify, [value])


def tiny(context: Context) -> None:
    case = tiny_case(context.scratch / "tiny")
    table("Two dense layers and a softmax", "Threads", "A call, µs", f"Under {TINY_MICROSECONDS}")
    for threads in context.threads:
        times = race({TFAOT: tfaot_turn(context.compile(case), case, threads)}, context.rules)
        microseconds = 1000 * statistics.median(times[TFAOT])
        row(threads, figure(microseconds), verdict(microseconds < TINY_MICROSECONDS))
