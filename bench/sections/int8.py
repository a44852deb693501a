"""Quantized models against the peers that read them, and against tfaot's own float32."""

import contextlib
import statistics
from collections import defaultdict

from bench.cache import cached_case
from bench.case import Case
from bench.context import TFAOT, Context, tfaot_turn
from bench.markdown import MISSING, figure, notes, row, table, verdict
from bench.models import RECIPES
from bench.peers.catalog import PEERS
from bench.peers.tuning import open_checked, tune
from bench.race import TIE, Times, UnavailableError, race, ratio

# The geometric mean to reach against each peer.
GOALS = {PEERS["litert"]: 2.0, PEERS["openvino"]: TIE}
FLOAT_GOAL = 1.3
FLOAT_TARGETS = ("x86-64-avx2", "x86-64-sse2")


def contest(context: Context, case: Case, threads: int, remarks: list[str]) -> Times:
    turns = {TFAOT: tfaot_turn(context.compile(case), case, threads)}
    with contextlib.ExitStack() as stack:
        for peer in filter(GOALS.__contains__, context.peers):
            try:
                setting = tune(peer, case, threads).setting
                turns[peer.name] = open_checked(setting, case, threads, stack)
            except UnavailableError as failure:
                remarks.append(f"{peer.name} on {case.name}: {failure}")
        return race(turns, context.rules)


def against_peers(context: Context) -> None:
    columns = [title for peer in GOALS for title in (peer.name, "Speed-up")]
    table("Quantized, ms", "Model", "Threads", TFAOT, *columns)
    remarks: list[str] = []
    speed_ups = defaultdict(list)
    for case in context.int8_cases:
        for threads in context.threads:
            times = contest(context, case, threads, remarks)
            cells = [figure(statistics.median(times[TFAOT]))]
            for peer in GOALS:
                if peer.name not in times:
                    cells += [MISSING, MISSING]
                    continue
                speed_ups[peer, threads].append(speed_up := ratio(times, peer.name, TFAOT))
                cells += [figure(statistics.median(times[peer.name])), f"{speed_up:.2f}"]
            row(case.name, threads, *cells)
    notes(remarks)
    table("Over all quantized models", "Against", "Threads", "Geometric mean", "Goal", "Met")
    for (peer, threads), values in speed_ups.items():
        mean = statistics.geometric_mean(values)
        row(peer.name, threads, f"{mean:.2f}", GOALS[peer], verdict(mean >= GOALS[peer]))


def against_float(context: Context) -> None:
    columns = "Target", "float32, ms", "int8, ms", "Speed-up", f"At least {FLOAT_GOAL}"
    table("int8 against float32, on one thread", "Model", *columns)
    for case in context.int8_cases:
        if (name := case.name.removesuffix("_int8")) not in RECIPES:
            continue
        twins = {"float32": cached_case(name), "int8": case}
        for target in FLOAT_TARGETS:
            turns = {
                kind: tfaot_turn(context.compile(twin, targets=target), twin, 1)
                for kind, twin in twins.items()
            }
            times = race(turns, context.rules)
            speed_up = ratio(times, "float32", "int8")
            cells = [figure(statistics.median(ms)) for ms in times.values()]
            row(name, target, *cells, f"{speed_up:.2f}", verdict(speed_up >= FLOAT_GOAL))


def int8(context: Context) -> None:
    if context.int8_cases:
        against_peers(context)
        against_float(context)
