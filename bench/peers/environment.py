"""Installs the peers, and converts each model for them once."""

import functools
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

from bench.case import CACHE, Case
from bench.peers.catalog import GRAPH, PORTS, SOURCES
from bench.race import UnavailableError

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
VENV = CACHE.parent / "peers"
# Raise it with any change to a converter or a port, so that caches convert again.
REVISION = 1
CONVERSION_CPU_SECONDS = 180
ENVIRONMENT = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
REASON_LENGTH = 160


@functools.cache
def python() -> Path:
    """The peers' Python, which is installed on first use and after a change."""
    installed = VENV / REQUIREMENTS.name
    if not installed.exists() or installed.read_text() != REQUIREMENTS.read_text():
        print(f"installing the peers in {VENV}", file=sys.stderr)
        pip = [str(VENV / "bin/pip"), "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        subprocess.run([*pip, "--no-deps", "-r", REQUIREMENTS], check=True, stdout=sys.stderr)
        installed.write_text(REQUIREMENTS.read_text())
    return VENV / "bin/python"


def folder_of(case: Case) -> Path:
    """Holds all that depends on both the case and the peers' versions."""
    digest = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:8]
    folder = case.folder / f"peers-{REVISION}-{digest}"
    folder.mkdir(exist_ok=True)
    return folder


def reason_in(log: str, status: int) -> str:
    """The line of a failed process's log that most likely says why."""
    if "SIGKILL" in log or status == -9:
        return f"it ran out of memory, or of its {CONVERSION_CPU_SECONDS} s of CPU time"
    lines = re.findall(r"\berror: (.+)", log)[:1] or re.findall(
        r"^[\w.]+(?:Error|Fail): (.+)", log, re.M
    )
    return str(lines[-1])[:REASON_LENGTH] if lines else f"exit status {status}"


def converted(case: Case, form: str) -> Path:
    """Remembers a failure too. Delete the form's .status file to try again."""
    target = folder_of(case) / form
    log, status = Path(f"{target}.log"), Path(f"{target}.status")
    if not status.exists():
        source = case.model if form == GRAPH or case.is_lite else converted(case, SOURCES[form])
        print(f"converting {target}", file=sys.stderr)
        limit = ["prlimit", f"--cpu={CONVERSION_CPU_SECONDS}"]
        command = [*limit, str(python()), "-m", "bench.peers.convert", case.folder, source, target]
        with log.open("w") as file:
            done = subprocess.run([*map(str, command)], env=ENVIRONMENT, stdout=file, stderr=file)
        status.write_text(str(done.returncode))
    if code := int(status.read_text()):
        reason = reason_in(log.read_text(errors="replace"), code)
        # Going on without a port would flatter tfaot.
        if form.split(".")[0] in PORTS and SOURCES[form] == GRAPH:
            raise SystemExit(f"error: the benchmark's own {form} of {case.name} failed: {reason}")
        raise UnavailableError(f"cannot convert to {form}: {reason}")
    return target
