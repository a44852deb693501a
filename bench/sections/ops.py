"""Single ops, and steps of training and decoding, against TensorFlow."""

import json
import os
import statistics
import subprocess
import sys
from dataclasses import asdict

from bench.context import TFAOT, Context, tfaot_turn
from bench.engines import Tfaot, confine
from bench.markdown import figure, row, table, verdict
from bench.ops.job import Job, Result
from bench.ops.layers import attention
from bench.sections.limits import draw, small_case

MIN_SPEED_UP = 0.9
MEAN_SPEED_UP = 2
ATTENTION_LENGTHS = 1024, 2048, 8192


def race_on(context: Context, threads: int, has_state: bool) -> list[Result]:
    rules, scratch = context.rules, str(context.scratch)
    job = Job(context.match, threads, rules.rounds, rules.runs, context.targets, scratch, has_state)
    done = subprocess.run(
        [*confine(threads), sys.executable, "-m", "bench.ops", json.dumps(asdict(job))],
        env={**os.environ, "TF_ENABLE_ONEDNN_OPTS": "1"},
        stdout=subprocess.PIPE,
    )
    if done.returncode:
        raise SystemExit(done.returncode)
    return [Result(**json.loads(line)) for line in done.stdout.splitlines()]


def race_all(context: Context, has_state: bool) -> list[Result]:
    results = [x for threads in context.threads for x in race_on(context, threads, has_state)]
    if wrong := [f"error: {x.op} {x.shape}: {x.wrong}" for x in results if x.wrong]:
        raise SystemExit("\n".join(wrong))
    if not results:
        raise SystemExit(f"error: no name in bench/ops/ matches '{context.match}'")
    return results


def figures_of(result: Result) -> list[str]:
    return [figure(result.tfaot_ms), figure(result.tensorflow_ms), f"{result.speed_up:.2f}"]


def steps(context: Context) -> None:
    results = race_all(context, has_state=True)
    table("Steps, ms", "Step", "Threads", TFAOT, "TensorFlow", "Speed-up")
    for each in results:
        row(each.op, each.threads, *figures_of(each))


def ops(context: Context) -> None:
    results = race_all(context, has_state=False)
    table("Ops, the worst first, ms", "Op", "Input", "Threads", TFAOT, "TensorFlow", "Speed-up")
    for each in sorted(results, key=lambda result: result.speed_up):
        row(each.op, each.shape, each.threads, *figures_of(each))

    columns = "Cases", f"Under {MIN_SPEED_UP}", "Worst", "Geometric mean", "Met"
    table("Over all ops", "Threads", *columns)
    for threads in context.threads:
        values = [result.speed_up for result in results if result.threads == threads]
        slow, mean = sum(v < MIN_SPEED_UP for v in values), statistics.geometric_mean(values)
        met = verdict(not slow and mean >= MEAN_SPEED_UP)
        row(threads, len(values), slow, f"{min(values):.2f}", f"{mean:.2f}", met)


def attention_memory(context: Context) -> None:
    table("Attention with 8 heads of 64, MB", "Tokens", "Inputs and output", "Peak memory")
    for length in ATTENTION_LENGTHS:
        values = draw(*[(8, length, 64)] * 3)
        case = small_case(context.scratch / f"attention{length}", attention, values)
        tfaot_turn(artifact := context.compile(case), case, threads := max(context.threads))
        peak = Tfaot(artifact, case, threads).start().megabytes
        row(length, figure(4 * values[0].nbytes / 1e6), figure(peak))
