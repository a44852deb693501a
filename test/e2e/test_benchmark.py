"""The benchmark's own logic, on engines whose times are made up."""

from xml.etree import ElementTree

import numpy as np
import pytest

from bench import chart
from bench.race import TURN_MS, Rules, UnavailableError, checked, lead, race

EXPECTED = {"y": np.array([1, 2], np.float32)}


class Engine:
    def __init__(self, outputs):
        self.outputs = lambda: outputs
        self.median_ms = lambda runs: 1.0


def playing(*times):
    remaining = iter(times)
    return lambda runs: next(remaining)


@pytest.mark.parametrize(
    "values",
    [np.float32([1, 2.01]), np.float32([1, np.nan]), np.float32([[1, 2]]), np.float16([1, 2])],
)
def test_an_engine_with_a_wrong_output_is_not_timed(values):
    with pytest.raises(UnavailableError, match="wrong output: y is"):
        checked(Engine({"y": values}), EXPECTED)


def test_an_engine_with_the_right_output_is_timed():
    assert checked(Engine(EXPECTED), EXPECTED)(1) == 1.0


def test_speedup_is_the_median_ratio_to_the_fastest_peer():
    # The ratio of the medians would be 3.
    times = {"ours": [1, 2, 4], "close": [2, 6, 8], "erratic": [1, 20, 40], "sat out": [9]}
    assert lead(times, "ours") == ("close", 2)


def test_the_order_reverses_and_turns_are_sized_by_time():
    log = []

    def logging(name, ms):
        return lambda runs: log.append((name, runs)) or ms

    race({"quick": logging("quick", TURN_MS / 10), "slow": logging("slow", 9 * TURN_MS)}, Rules(2))
    assert log == [("quick", 1), ("quick", 10), ("slow", 1), ("slow", 1), ("quick", 10)]


def test_only_peers_far_behind_the_fastest_peer_are_dropped():
    rivals = {
        "fastest": playing(10, 10, 10),
        "unlucky": playing(30, 11, 11),
        "slow": playing(30, 30),
        "hopeless": playing(50),
    }
    times = race({"ours": playing(1, 99, 99), **rivals}, Rules(3, runs=1), list(rivals))
    assert [len(turns) for turns in times.values()] == [3, 3, 3, 2, 1]


def test_the_chart_labels_every_bar():
    bars = [chart.Bar("a", 1, 0.5, "XLA"), chart.Bar("a", 2, 12.25, "IREE")]
    words = "".join(ElementTree.fromstring(chart.draw(bars)).itertext())
    assert "0.50 over XLA" in words
    assert "12.25 over IREE" in words
