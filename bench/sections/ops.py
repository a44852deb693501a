"""Single ops against TensorFlow, the worst first."""

import json
import os
import statistics
import subprocess
import sys
from dataclasses import asdict

from bench.context import TFAOT, Context
from bench.engines import confine
from bench.markdown import figure, row, table, verdict
from bench.ops.job import Job, Result

MIN_SPEED_UP = 0.9
MEAN_SPEED_UP = 2


def race_ops(context: Context, threads: int) -> list[Result]:
    rules, scratch = context.rules, str(context.scratch)
    job = Job(context.ops, threads, rules.rounds, rules.runs, context.targets, scratch)
    done = subprocess.run(
        [*confine(threads), sys.executable, "-m", "bench.ops", json.dumps(asdict(job))],
        env={**os.environ, "TF_ENABLE_ONEDNN_OPTS": "1"},
        stdout=subprocess.PIPE,
    )
    if done.returncode:
        raise SystemExit(done.returncode)
    if not done.stdout:
        raise SystemExit(f"error: no op's name matches '{context.ops}'; see bench/ops/")
    return [Result(**json.loads(line)) for line in done.stdout.splitlines()]


def ops(context: Context) -> None:
    results = [result for threads in context.threads for result in race_ops(context, threads)]
    if wrong := [f"error: {x.op} of size {x.shape}: {x.wrong}" for x in results if x.wrong]:
        raise SystemExit("\n".join(wrong))
    table("Ops, ms", "Op", "Input", "Threads", TFAOT, "TensorFlow", "Speed-up")
    for each in sorted(results, key=lambda result: result.speed_up):
        times = figure(each.tfaot_ms), figure(each.tensorflow_ms)
        row(each.op, each.shape, each.threads, *times, f"{each.speed_up:.2f}")

    columns = "Cases", f"Under {MIN_SPEED_UP}", "Worst", "Geometric mean", "Met"
    table("Over all ops", "Threads", *columns)
    for threads in context.threads:
        values = [result.speed_up for result in results if result.threads == threads]
        slow, mean = sum(v < MIN_SPEED_UP for v in values), statistics.geometric_mean(values)
        met = verdict(not slow and mean >= MEAN_SPEED_UP)
        row(threads, len(values), slow, f"{min(values):.2f}", f"{mean:.2f}", met)
