"""The time and the memory from the start of a process to its first result."""

import contextlib
import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from bench.case import Case
from bench.context import TFAOT, Context, tfaot_turn
from bench.engines import Start, Tfaot, Worker
from bench.markdown import MISSING, figure, notes, row, table, verdict
from bench.peers.catalog import Setting
from bench.peers.tuning import tune
from bench.race import Rules, Times, UnavailableError, lead, race

START_SPEED_UP = 3


def start_peer(setting: Setting, case: Case, threads: int) -> Start:
    with contextlib.closing(Worker(setting, case, threads)) as worker:
        return worker.start


def measure(context: Context, case: Case, absences: list[str]) -> tuple[Times, Times]:
    """Returns each engine's milliseconds and its megabytes."""
    threads = max(context.threads)
    megabytes: Times = defaultdict(list)

    def turn(name: str, start: Callable[[], Start], runs: int) -> float:
        taken = start()
        megabytes[name].append(taken.megabytes)
        return taken.ms

    artifact = context.compile(case)
    tfaot_turn(artifact, case, threads)
    turns = {TFAOT: partial(turn, TFAOT, Tfaot(artifact, case, threads).start)}
    for peer in context.peers:
        try:
            start = partial(start_peer, tune(peer, case, threads).setting, case, threads)
            turns[peer.name] = partial(turn, peer.name, start)
        except UnavailableError as failure:
            absences.append(f"{peer.name} on {case.name}: {failure}")
    rules = Rules(context.rules.rounds, runs=1)
    return race(turns, rules, rivals=[name for name in turns if name != TFAOT]), megabytes


def print_row(case: Case, engines: list[str], values: Times, target: float) -> None:
    cells = [figure(statistics.median(values[e])) if e in values else MISSING for e in engines]
    if len(values) > 1:
        _, advantage = lead(values, TFAOT)
        row(case.name, *cells, f"{advantage:.2f}", verdict(advantage > target))
    else:
        row(case.name, *cells, MISSING, MISSING)


def start(context: Context) -> None:
    engines = [TFAOT, *(peer.name for peer in context.peers)]
    absences: list[str] = []
    memory = {}
    table("To the first result, ms", "Model", *engines, "Speed-up", f"Over {START_SPEED_UP}")
    for case in context.cases:
        times, memory[case] = measure(context, case, absences)
        print_row(case, engines, times, START_SPEED_UP)
    table("Peak memory, MB", "Model", *engines, "Least peer ÷ tfaot", "Over 1")
    for case, megabytes in memory.items():
        print_row(case, engines, megabytes, 1)
    notes(absences)
