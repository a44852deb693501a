"""Runs tfaot's artifacts and the peers, each in a process of its own on the same cores."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.case import Case
from bench.peers import environment
from bench.peers.catalog import Setting
from bench.race import UnavailableError
from harness.commands import execute, input_flags, run_artifact
from harness.compare import Tensors

MEGABYTES_PER_KIBIBYTE = 1024 / 1e6


def confine(threads: int) -> list[str]:
    """A command prefix that holds every engine to the same cores, one for each thread."""
    cores = sorted(os.sched_getaffinity(0))[:threads]
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


@dataclass(frozen=True)
class Start:
    """What a new process takes to give its first result."""

    ms: float
    megabytes: float


class Tfaot:
    """Starts the artifact anew for each turn."""

    def __init__(self, artifact: Path, case: Case, threads: int, device: str = "cpu") -> None:
        self._artifact = artifact
        self._case = case
        self._flags = [f"--device={device}", f"--threads={threads}"]
        inputs = input_flags(case.inputs(), Path(tempfile.mkdtemp(dir=artifact.parent)))
        self._command: Sequence[str] = [*confine(threads), str(artifact), *self._flags, *inputs]

    def outputs(self) -> Tensors:
        return run_artifact(self._artifact, self._case.inputs(), self._case.outputs(), *self._flags)

    def median_ms(self, runs: int) -> float:
        return float(execute(*self._command, f"--bench={runs}", "--json").json()["median_ms"])

    def start(self) -> Start:
        """Its time includes summarizing the outputs and ending the process."""
        began = time.perf_counter()
        # GNU time starts small. A child of this process would count our memory as its own.
        kibibytes = execute("time", "--format=%M", *self._command).succeeded().stderr.split()[-1]
        return Start(1000 * (time.perf_counter() - began), int(kibibytes) * MEGABYTES_PER_KIBIBYTE)


class Worker:
    """A peer. It is stopped between its turns, so that no thread of it can spin in another's."""

    def __init__(self, setting: Setting, case: Case, threads: int) -> None:
        file = environment.converted(case, setting.form)
        self._log = file.with_name(f"{setting.loader}-{setting.option}-{file.name}.log")
        python = [str(environment.python()), "-m", "bench.peers.worker"]
        arguments = [setting.loader, setting.option, str(threads), str(case.folder), str(file)]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [*confine(threads), *python, *arguments],
                env=environment.ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        ms, kibibytes = map(float, self._await_reply().split())
        self.start = Start(ms, kibibytes * MEGABYTES_PER_KIBIBYTE)

    def outputs(self) -> Tensors:
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            self._ask(f"save {file.name}")
            with np.load(file.name) as archive:
                return dict(archive)

    def median_ms(self, runs: int) -> float:
        return float(self._ask(f"time {runs}"))

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _ask(self, request: str) -> str:
        self._process.send_signal(signal.SIGCONT)
        print(request, file=self._process.stdin, flush=True)
        return self._await_reply()

    def _await_reply(self) -> str:
        assert self._process.stdout
        if not (reply := str(self._process.stdout.readline())):
            status = self._process.wait()
            reason = environment.reason_in(self._log.read_text(errors="replace"), status)
            raise UnavailableError(f"cannot run: {reason}")
        self._process.send_signal(signal.SIGSTOP)
        return reply
