"""Calls the compiler and its artifacts. TFAOT names a compiler other than build/bin/tfaot.

TFAOT_SANITIZED names the build of tools/sanitize, whose compiler and runtime are then used.
"""

import json
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from harness.compare import Array, Tensors

ROOT = Path(__file__).resolve().parents[3]
SANITIZED = os.environ.get("TFAOT_SANITIZED")
TFAOT = Path(os.environ.get("TFAOT", Path(SANITIZED or ROOT / "build", "bin/tfaot"))).absolute()
HEADLINE_TARGETS = "gfx803,sm_86,x86-64"

REFUSED = 1
WRONG_USAGE = 2
# Only a hang takes this long.
TIMEOUT_SECONDS = 900

Word = str | Path


@dataclass(frozen=True)
class Outcome:
    command: str
    status: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return f"{self.stderr}exit status {self.status} from: {self.command}"

    def succeeded(self) -> "Outcome":
        if self.status != 0:
            raise AssertionError(str(self))
        return self

    def refused(self, pattern: str, statuses: Sequence[int] = (REFUSED,)) -> "Outcome":
        """Requires exactly one error, in which the regular expression is found."""
        if self.status not in statuses:
            raise AssertionError(f"expected an exit status in {list(statuses)}\n{self}")
        if self.stderr.count("error:") != 1 or not re.search(pattern, self.stderr, re.DOTALL):
            raise AssertionError(f"expected one error that matches {pattern!r}\n{self}")
        return self

    def json(self) -> Any:
        return json.loads(self.succeeded().stdout)


def execute(*words: Word, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> Outcome:
    """Runs a command, with `env` laid over this process's environment."""
    command = [str(word) for word in words]
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )
    return Outcome(shlex.join(command), done.returncode, done.stdout, done.stderr)


def tfaot(*words: Word, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> Outcome:
    return execute(TFAOT, *words, cwd=cwd, env=env)


def compile_executable(model: Path, artifact: Path, *flags: Word) -> Outcome:
    """The runtime within tfaot has no sanitizer, so the model is linked here with one that has."""
    foreign = "--emit|--os|--no-libc|aarch64|armv7|i686"
    if not SANITIZED or any(re.search(foreign, str(flag)) for flag in flags):
        return tfaot(model, "-o", artifact, *flags)
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "model.a")
        done = tfaot(model, "-o", library, "--emit=static", "--prefix=tfaot", *flags)
        if done.status == 0:
            # This runtime comes first, so the library's own is left out.
            words = Path(SANITIZED, "runtime/libtfaot_runtime.a"), library, "-o", artifact
            execute(
                "clang++-22", "-fsanitize=address,undefined", "-fuse-ld=lld", *words
            ).succeeded()
    return done


def compile_model(model: Path, *flags: Word) -> Path:
    """Returns the artifact, which it leaves beside the model."""
    artifact = model.with_suffix("")
    compile_executable(model, artifact, *flags).succeeded()
    return artifact


def input_flags(inputs: Tensors, folder: Path) -> list[str]:
    """Saves the inputs in `folder`, and returns the flags that feed them to an artifact."""
    flags = []
    for index, (name, value) in enumerate(inputs.items()):
        np.save(folder / f"in{index}.npy", value)
        flags.append(f"--input={name}={folder}/in{index}.npy")
    return flags


def run_artifact(
    artifact: Path,
    inputs: Tensors,
    outputs: Iterable[str],
    *flags: Word,
    under: Sequence[Word] = (),
) -> dict[str, Array]:
    """Returns the named outputs. The files stay beside the artifact, to replay a failure."""
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=artifact.parent))
    files = {name: folder / f"out{index}.npy" for index, name in enumerate(outputs)}
    output_flags = [f"--output={name}={file}" for name, file in files.items()]
    execute(*under, artifact, *flags, *input_flags(inputs, folder), *output_flags).succeeded()
    return {name: np.load(file) for name, file in files.items()}
