"""What the sections of one run of the benchmark share."""

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.case import Case
from bench.engines import Tfaot
from bench.peers.catalog import Peer
from bench.peers.tuning import open_checked, tune
from bench.race import HOPELESS, Rules, Times, Turn, UnavailableError, checked, race
from harness.commands import tfaot

TFAOT = "tfaot"


@dataclass(frozen=True)
class Contest:
    case: Case
    threads: int
    times: Times
    # The milliseconds, when they were tuned, of the peers that were too slow to take part.
    outclassed: dict[str, float]
    # Why each of the other peers was not timed.
    absent: dict[str, str]


@dataclass
class Context:
    cases: list[Case]
    int8_cases: list[Case]
    peers: list[Peer]
    threads: list[int]
    rules: Rules
    targets: str
    match: str
    corpus: Path
    chart: Path | None
    scratch: Path
    _artifacts: dict[tuple[str, ...], Path] = field(default_factory=dict)

    def compile(self, case: Case, dynamic_axes: Sequence[int] = (), targets: str = "") -> Path:
        model = (case.dynamic_model if dynamic_axes else case.model).resolve()
        words = (str(model), f"--targets={targets or self.targets}", *case.flags(dynamic_axes))
        if words not in self._artifacts:
            print(f"compiling {' '.join(words)}", file=sys.stderr)
            artifact = self.scratch / f"model{len(self._artifacts)}"
            tfaot(*words, "-o", artifact).succeeded()
            self._artifacts[words] = artifact
        return self._artifacts[words]

    def contest(self, case: Case, threads: int, dynamic_axes: Sequence[int] = ()) -> Contest:
        """Races tfaot against every peer that can run the case."""
        turns = {TFAOT: tfaot_turn(self.compile(case, dynamic_axes), case, threads)}
        tuned, outclassed, absent = {}, {}, {}
        for peer in self.peers:
            try:
                tuned[peer.name] = tune(peer, case, threads)
            except UnavailableError as failure:
                absent[peer.name] = str(failure)
        with contextlib.ExitStack() as stack:
            for name, best in tuned.items():
                if best.ms > HOPELESS * min(other.ms for other in tuned.values()):
                    outclassed[name] = best.ms
                    continue
                try:
                    turns[name] = open_checked(best.setting, case, threads, stack)
                except UnavailableError as failure:
                    absent[name] = str(failure)
            times = race(turns, self.rules, rivals=[name for name in turns if name != TFAOT])
        return Contest(case, threads, times, outclassed, absent)


def tfaot_turn(artifact: Path, case: Case, threads: int, device: str = "cpu") -> Turn:
    """A wrong output of tfaot's ends the benchmark."""
    try:
        return checked(Tfaot(artifact, case, threads, device), case.outputs())
    except UnavailableError as failure:
        raise SystemExit(f"error: tfaot on {case.name}: {failure}") from None
