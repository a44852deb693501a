"""Compiles a model, and runs it in the simulators with their counters on."""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.case import Case
from bench.counting.chips import Chip
from bench.counting.registers import Registers, read_registers
from harness.binaries import compile_binaries
from harness.commands import execute, input_flags

SMALLEST_SAMPLE = 3

# A line of the simulators' counts, or a row of a profile.
Record = dict[str, Any]


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Launches:
    records: list[Record]

    def of(self, kernels: Iterable[str]) -> "Launches":
        names = set(kernels)
        return Launches([record for record in self.records if record["kernel"] in names])

    @property
    def kernels(self) -> list[str]:
        return list(dict.fromkeys(record["kernel"] for record in self.records))

    @property
    def contractions(self) -> "Launches":
        return self.of(name for name in self.kernels if name.startswith("contract_"))

    def values(self, field: str) -> list[int]:
        return [record[field] for record in self.records]

    def lanes(self, scope: str = "instructions") -> Counter[str]:
        """Instructions by class. Whatever a wave issues counts once for each of its lanes."""
        lanes: Counter[str] = Counter()
        for record in self.records:
            lanes.update({kind: n * record["wave_size"] for kind, n in record[scope].items()})
        return lanes

    def multiply_add_share(self, scope: str) -> float | None:
        lanes = self.lanes(scope)
        return share(lanes["multiply_add"], lanes.total())

    @property
    def segment_use(self) -> float | None:
        return share(sum(self.values("used_bytes")), sum(self.values("touched_bytes")))

    @property
    def conflict_share(self) -> float | None:
        return share(sum(self.values("conflict_cycles")), sum(self.values("local_cycles")))


@dataclass(frozen=True)
class Run:
    launches: Launches
    waits: int


@dataclass(frozen=True)
class Settings:
    chips: list[Chip]
    # Groups to execute in each launch, or 0 for all.
    sample: int
    flags: Sequence[str]
    listed: Sequence[str]
    scratch: Path


class Model:
    """Does each piece of work once, and only when a figure needs it."""

    def __init__(self, case: Case, settings: Settings) -> None:
        self.name = case.name
        self._settings = settings
        self._folder = Path(tempfile.mkdtemp(dir=settings.scratch))
        print(f"compiling {case.name}", file=sys.stderr)
        targets = [chip.target for chip in settings.chips]
        flags = [*case.flags(), *settings.flags]
        self._binaries = compile_binaries(case.model, targets, self._folder, *flags)
        self._command = [f"{self._folder}/artifact", *input_flags(case.inputs(), self._folder)]
        self._runs: dict[Chip, Run] = {}
        self._profiles: dict[Chip, dict[str, Record]] = {}
        self._registers: dict[Chip, dict[str, Registers]] = {}

    def run(self, chip: Chip) -> Run:
        if chip not in self._runs:
            file = self._folder / f"{chip.target}.jsonl"
            file.touch()
            self._simulate(chip, self._settings.sample, counts=str(file))
            events = [json.loads(line) for line in file.read_text().splitlines()]
            launches = [event for event in events if event["event"] == "launch"]
            self._runs[chip] = Run(Launches(launches), waits=len(events) - len(launches))
        return self._runs[chip]

    def registers(self, chip: Chip) -> dict[str, Registers]:
        if chip not in self._registers:
            self._registers[chip] = read_registers(self._binaries[chip.target])
        return self._registers[chip]

    def profile(self, chip: Chip) -> dict[str, Record]:
        """A run of its own, since it waits for each kernel."""
        if chip not in self._profiles:
            sample = SMALLEST_SAMPLE if self._settings.sample else 0
            report = self._simulate(chip, sample, "--profile")
            self._profiles[chip] = {row["kernel"]: row for row in report["profile"]}
        return self._profiles[chip]

    def planned_multiply_adds(self, chip: Chip, kernels: Iterable[str]) -> float:
        """Half the direct algorithm's operations, of which a bias or an activation adds a few."""
        rows = [self.profile(chip)[kernel] for kernel in kernels]
        return float(sum(row["gflop_per_s"] * row["ms"] * 1e6 for row in rows) / 2)

    def _simulate(self, chip: Chip, sample: int, *flags: str, counts: str = "") -> Any:
        settings = {
            "TFAOT_SIMULATE_COUNTS": counts,
            "TFAOT_SIMULATE_SAMPLE": str(sample or ""),
            "TFAOT_SIMULATE_LISTING": ",".join(self._settings.listed),
        }
        command = [*chip.device.launcher(), *self._command, chip.device.flag, "--json", *flags]
        return execute(*command, env=settings).json()
