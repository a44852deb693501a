"""Prints the figures that the GPU schedules are tuned on, each beside its goal."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from bench.counting.chips import Chip
from bench.counting.runs import Launches, Model
from bench.markdown import row, table

# The multiply-adds of its convolutions and its dense layer, done directly.
RESNET_MULTIPLY_ADDS = 3.858e9

LOOP_SHARE = 0.8
USEFUL_SHARE = 0.6
SEGMENT_USE = 0.9
CONFLICT_SHARE = 0.05
RESNET_LAUNCHES = 100

RELATIONS = {
    "at least": operator.ge,
    "at most": operator.le,
    "under": operator.lt,
    "exactly": operator.eq,
}


@dataclass(frozen=True)
class Goals:
    chips: list[Chip]
    model: Callable[[str], Model]
    # The names of the benchmark's matmuls, and of all its other models.
    matmuls: list[str]
    models: list[str]

    def launches(self, name: str, chip: Chip) -> Launches:
        return self.model(name).run(chip).launches

    def row(
        self,
        label: str,
        relation: str,
        bound: float | Callable[[Chip], int],
        count: Callable[[Chip], float | None],
        form: str = "",
    ) -> None:
        """A figure that misses its goal, or that does not exist, is bold."""
        bounds = [bound(chip) if callable(bound) else bound for chip in self.chips]
        cells = []
        for chip, limit in zip(self.chips, bounds, strict=True):
            value = count(chip)
            text = "none" if value is None else format(value, form)
            holds = value is not None and RELATIONS[relation](value, limit)
            cells.append(text if holds else f"**{text}**")
        limits = dict.fromkeys(format(limit, form) for limit in bounds)
        row(label, f"{relation} {' and '.join(limits)}", *cells)


def loop(goals: Goals) -> None:
    def add(name: str) -> None:
        def count(chip: Chip) -> float | None:
            return goals.launches(name, chip).multiply_add_share("main_loop")

        goals.row(f"Multiply-adds in the main loop, {name}", "at least", LOOP_SHARE, count, ".1%")

    for name in goals.matmuls:
        add(name)


def useful(goals: Goals) -> None:
    def add(whose: str, multiply_adds: float) -> None:
        def count(chip: Chip) -> float:
            return multiply_adds / goals.launches("resnet50", chip).lanes().total()

        label = f"resnet50: {whose} {multiply_adds / 1e9:.2f} G multiply-adds ÷ lane instructions"
        goals.row(label, "at least", USEFUL_SHARE, count, ".3f")

    first = goals.chips[0]
    contractions = goals.launches("resnet50", first).contractions.kernels
    add("the model's", RESNET_MULTIPLY_ADDS)
    add("the plan's", goals.model("resnet50").planned_multiply_adds(first, contractions))


def spills(goals: Goals) -> None:
    def count(chip: Chip) -> int:
        tables = [goals.model(name).registers(chip) for name in goals.models]
        return sum(used.spilled_bytes > 0 for kernels in tables for used in kernels.values())

    goals.row(f"Kernels with spills or scratch, in {len(goals.models)} models", "exactly", 0, count)


def segments(goals: Goals) -> None:
    def add(name: str) -> None:
        def count(chip: Chip) -> float | None:
            return goals.launches(name, chip).segment_use

        goals.row(f"Global bytes used ÷ touched, {name}", "at least", SEGMENT_USE, count, ".1%")

    add("resnet50")
    add("mobilenet_v2")


def conflicts(goals: Goals) -> None:
    def add(name: str) -> None:
        def count(chip: Chip) -> float | None:
            return goals.launches(name, chip).contractions.conflict_share

        goals.row(
            f"Local cycles lost in contractions, {name}", "under", CONFLICT_SHARE, count, ".1%"
        )

    for name in [*goals.matmuls, "resnet50", "mobilenet_v2"]:
        add(name)


def groups(goals: Goals) -> None:
    def count(chip: Chip) -> int | None:
        convolutions = [
            kernel
            for kernel, profile in goals.model("resnet50").profile(chip).items()
            if any(node.endswith("/convolution") for node in profile["nodes"])
        ]
        launches = goals.launches("resnet50", chip).contractions.of(convolutions)
        return min(launches.values("groups"), default=None)

    label = "Fewest groups in a convolution, resnet50"
    goals.row(label, "at least", lambda chip: chip.compute_units, count)


def launches(goals: Goals) -> None:
    def count(chip: Chip) -> int:
        return len(goals.launches("resnet50", chip).records)

    goals.row("Launches, resnet50", "at most", RESNET_LAUNCHES, count)


def waits(goals: Goals) -> None:
    def add(name: str) -> None:
        goals.row(f"Host waits, {name}", "exactly", 1, lambda c: goals.model(name).run(c).waits)

    add("resnet50")
    add("lstm")


ROWS = {
    rows.__name__: rows
    for rows in (loop, useful, spills, segments, conflicts, groups, launches, waits)
}


def print_goals(goals: Goals, chosen: list[str]) -> None:
    table("Counted in the simulators", "Counted", "Goal", *(chip.label for chip in goals.chips))
    for name in chosen:
        ROWS[name](goals)
