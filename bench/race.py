"""Times engines in alternating rounds, and compares them round by round."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from harness.compare import Tensors, assert_match, of_whole_model

# A ratio this close to 1 is within the noise.
TIE = 0.97
# A turn is as many runs as fit in this time, and at least one.
TURN_MS = 150
# A rival this many times slower than the fastest cannot be the one to beat, so it sits out.
HOPELESS = 2.0

# Takes a number of runs, warms up, and returns their median in milliseconds.
Turn = Callable[[int], float]
Times = dict[str, list[float]]


class UnavailableError(Exception):
    """Says why an engine cannot be timed on a model."""


class Engine(Protocol):
    """A model that is ready to run on some number of threads."""

    def outputs(self) -> Tensors: ...

    def median_ms(self, runs: int) -> float: ...


def checked(
    engine: Engine, expected: Tensors, compare: Callable[[Tensors, Tensors], None] = assert_match
) -> Turn:
    try:
        compare(engine.outputs(), of_whole_model(expected))
    except AssertionError as failure:
        raise UnavailableError(f"wrong output: {failure}") from None
    return engine.median_ms


@dataclass(frozen=True)
class Rules:
    rounds: int
    # In each turn. None sizes the turns by time.
    runs: int | None = None
    turn_ms: float = TURN_MS

    def take(self, turn: Turn, earlier: Sequence[float]) -> float:
        if self.runs:
            return turn(self.runs)
        estimate = earlier[-1] if earlier else turn(1)
        runs = max(1, round(self.turn_ms / estimate))
        return turn(runs) if earlier or runs > 1 else estimate


def race(turns: Mapping[str, Turn], rules: Rules, rivals: Sequence[str] = ()) -> Times:
    """Only `rivals` may sit out. The order reverses each round, so that drift favours nobody."""
    times: Times = {name: [] for name in turns}
    order = list(turns)
    for _ in range(rules.rounds):
        for name in order:
            times[name].append(rules.take(turns[name], times[name]))
        order = [n for n in reversed(order) if n not in rivals or has_hope(n, times, rivals)]
    return times


def has_hope(name: str, times: Times, rivals: Sequence[str]) -> bool:
    """One slow turn may be an accident of the machine, unless it is slow twice over."""
    margin = HOPELESS if len(times[name]) > 1 else HOPELESS**2
    return min(times[name]) <= margin * min(statistics.median(times[rival]) for rival in rivals)


def ratio(times: Times, numerator: str, denominator: str) -> float:
    """The median over the rounds in which both ran."""
    pairs = zip(times[numerator], times[denominator], strict=False)
    return statistics.median(a / b for a, b in pairs)


def lead(times: Times, name: str) -> tuple[str, float]:
    """The rival that comes closest to `name`, and how many times slower it is."""
    ratios = {rival: ratio(times, rival, name) for rival in times if rival != name}
    return min(ratios.items(), key=lambda item: item[1])
