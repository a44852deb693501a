"""Finds each peer's best setting for a model, among those that give TensorFlow's answer."""

import contextlib
import hashlib
import json
import re
import statistics
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench.case import CACHE, Case
from bench.engines import Worker
from bench.peers import environment
from bench.peers.catalog import Peer, Setting
from bench.race import Rules, Turn, UnavailableError, checked, race
from harness.compare import Tensors, assert_match

TUNING = Rules(rounds=3)
# As a share of the output's standard deviation. An unrelated output would be off by 1.4.
MAX_QUANTIZED_ERROR = 0.5


@dataclass(frozen=True)
class Tuned:
    setting: Setting
    ms: float


def assert_alike(actual: Tensors, expected: Tensors) -> None:
    """Peers round quantized numbers in their own ways, which can also reorder detections."""
    for name, wanted in expected.items():
        got = actual[name].astype(np.float64)
        if wanted.dtype.kind == "f":
            got, wanted = np.sort(got, None), np.sort(wanted, None)
        error = np.sqrt(np.mean((got - wanted) ** 2))
        assert error <= MAX_QUANTIZED_ERROR * wanted.std(), f"{name} is off by {error:.3g}"


def assert_single_precision(actual: Tensors, expected: Tensors) -> None:
    """OpenVINO computes a float64 model in float32, and is timed all the same."""

    def narrowed(tensors: Tensors) -> Tensors:
        return {n: x.astype(np.float32) if x.dtype == np.float64 else x for n, x in tensors.items()}

    assert_match(narrowed(actual), narrowed(expected))


def open_checked(setting: Setting, case: Case, threads: int, stack: contextlib.ExitStack) -> Turn:
    """The worker lasts as long as the stack."""
    worker = Worker(setting, case, threads)
    stack.callback(worker.close)
    return checked(
        worker, case.outputs(), assert_alike if case.is_lite else assert_single_precision
    )


def try_settings(settings: list[Setting], case: Case, threads: int) -> dict[str, float | str]:
    """Gives each setting's milliseconds, or the reason why it has none."""
    turns: dict[str, Turn] = {}
    results: dict[str, float | str] = {}
    with contextlib.ExitStack() as stack:
        for setting in settings:
            try:
                turns[str(setting)] = open_checked(setting, case, threads, stack)
            except UnavailableError as failure:
                results[str(setting)] = str(failure)
        times = race(turns, TUNING if len(turns) > 1 else Rules(rounds=1), rivals=list(turns))
    return results | {name: statistics.median(ms) for name, ms in times.items()}


def candidates(peer: Peer, case: Case, threads: int) -> list[Setting]:
    """The best at batch 1 on one thread is the starting point for every other way to run."""
    single = Case(CACHE / case.name)
    if (case, threads) == (single, 1):
        settings = peer.settings(case.name)
        return [each for each in settings if not case.is_lite or each.form.startswith("graph.")]
    best = tune(peer, single, 1).setting
    options = peer.threaded_options if threads > 1 else ()
    return [best, *(replace(best, option=option) for option in options)]


def record_of(peer: Peer, case: Case, threads: int) -> Path:
    """Another model of CPU has other records."""
    cpu = re.findall(r"^(?:model|cpu family).*", Path("/proc/cpuinfo").read_text(), re.M)
    digest = hashlib.sha256("".join(sorted(set(cpu))).encode()).hexdigest()[:8]
    return environment.folder_of(case) / f"tuned-{peer.loader}-{threads}-{digest}.json"


def tune(peer: Peer, case: Case, threads: int) -> Tuned:
    settings = {str(setting): setting for setting in candidates(peer, case, threads)}
    record = record_of(peer, case, threads)
    results = json.loads(record.read_text()) if record.exists() else {}
    if results.keys() != settings.keys():
        print(f"tuning {peer.name} on {case.name}, threads: {threads}", file=sys.stderr)
        results = try_settings(list(settings.values()), case, threads)
        record.write_text(json.dumps(results, indent=2))
    times = {name: result for name, result in results.items() if isinstance(result, float)}
    if not times:
        raise UnavailableError("; ".join(dict.fromkeys(results.values())))
    best = min(times, key=times.__getitem__)
    return Tuned(settings[best], times[best])


def forget() -> None:
    for record in CACHE.rglob("tuned-*.json"):
        record.unlink()
