"""The engines that are timed. To add one, write a class like these and list it in PEERS."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from bench.case import Case
from harness.commands import HEADLINE_TARGETS, execute, input_flags, run_artifact, tfaot
from harness.compare import Tensors


class Engine(Protocol):
    """A model that is ready to run on some number of threads."""

    def outputs(self) -> Tensors: ...

    def median_ms(self, runs: int) -> float:
        """Warms up, then times this many runs."""

    def close(self) -> None: ...


# Takes the case, the threads, and a scratch folder that lasts for all of the case's thread counts.
OpenEngine = Callable[[Case, int, Path], Engine]


def confine(threads: int) -> list[str]:
    """A command prefix that holds every engine to the same cores, one for each thread."""
    cores = sorted(os.sched_getaffinity(0))[:threads]
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


class Tfaot:
    def __init__(self, case: Case, threads: int, scratch: Path) -> None:
        self._case = case
        self._artifact = scratch / "model"
        self._prefix = confine(threads)
        self._flags = ["--device=cpu", f"--threads={threads}"]
        if not self._artifact.exists():
            tfaot(case.model, f"--targets={HEADLINE_TARGETS}", cwd=scratch).succeeded()

    def outputs(self) -> Tensors:
        return run_artifact(self._artifact, self._case.inputs(), self._case.outputs(), *self._flags)

    def median_ms(self, runs: int) -> float:
        flags = [*self._flags, *input_flags(self._case.inputs(), self._artifact.parent)]
        report = execute(*self._prefix, self._artifact, *flags, f"--bench={runs}", "--json").json()
        return float(report["median_ms"])

    def close(self) -> None:
        pass


class TensorFlow:
    """Runs in a process of its own, because TensorFlow sizes its thread pool only once."""

    def __init__(self, case: Case, threads: int, scratch: Path) -> None:
        self._outputs = scratch / "tensorflow.npz"
        worker = [sys.executable, "-m", "bench.tensorflow_worker"]
        self._process = subprocess.Popen(
            [*confine(threads), *worker, case.folder, str(threads), self._outputs],
            env={**os.environ, "TF_ENABLE_ONEDNN_OPTS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._read_reply()

    def outputs(self) -> Tensors:
        with np.load(self._outputs) as archive:
            return dict(archive)

    def median_ms(self, runs: int) -> float:
        print(runs, file=self._process.stdin, flush=True)
        return float(self._read_reply())

    def close(self) -> None:
        self._process.communicate()

    def _read_reply(self) -> str:
        assert self._process.stdout
        reply = self._process.stdout.readline()
        if not reply:
            raise RuntimeError(f"TensorFlow's worker ended with status {self._process.wait()}")
        return str(reply)


PEERS: dict[str, OpenEngine] = {"TensorFlow with oneDNN": TensorFlow}
ENGINES: dict[str, OpenEngine] = {"tfaot": Tfaot, **PEERS}
