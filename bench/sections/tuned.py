"""What `tfaot tune` gains on this CPU."""

import json
import statistics
import tempfile
import time
from pathlib import Path

from bench.case import Case
from bench.context import Context, tfaot_turn
from bench.engines import confine
from bench.markdown import figure, row, table, verdict
from bench.race import race, ratio
from harness.commands import execute, input_flags, tfaot

# What counts as a tie.
MIN_SPEED_UP = 0.97


def tune_and_race(context: Context, case: Case, folder: Path) -> None:
    tuner, file, artifact = folder / "tuner", folder / "tuning.json", folder / "tuned"
    words = [str(case.model), "--targets=native", *case.flags()]
    tfaot("tune", *words, "-o", tuner).succeeded()
    inputs = input_flags(case.inputs(), folder)
    for threads in context.threads:
        began = time.perf_counter()
        execute(*confine(threads), tuner, *inputs, f"--threads={threads}", "-o", file).succeeded()
        seconds = time.perf_counter() - began
        tfaot(*words, f"--tuning={file}", "-o", artifact).succeeded()
        artifacts = {"default": context.compile(case, targets="native"), "tuned": artifact}
        turns = {name: tfaot_turn(path, case, threads) for name, path in artifacts.items()}
        times = race(turns, context.rules)
        gain = ratio(times, "default", "tuned")
        schedules = len(json.loads(file.read_text())["schedules"])
        cells = [figure(seconds), schedules, *(figure(statistics.median(times[n])) for n in turns)]
        row(case.name, threads, *cells, f"{gain:.2f}", verdict(gain >= MIN_SPEED_UP))


def tuned(context: Context) -> None:
    columns = "Tuning, s", "Schedules", "Default, ms", "Tuned, ms", "Speed-up", "No slower"
    table("Tuned schedules", "Model", "Threads", *columns)
    for case in context.cases:
        with tempfile.TemporaryDirectory(dir=context.scratch) as folder:
            tune_and_race(context, case, Path(folder))
