"""What the process that races ops is told, and what it answers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    # A regular expression that is searched for in the ops' names.
    pattern: str
    threads: int
    rounds: int
    runs: int | None
    targets: str
    scratch: str
    # Whether it races the steps, rather than the ops.
    has_state: bool = False


@dataclass(frozen=True)
class Result:
    op: str
    # That of the first input.
    shape: str
    threads: int
    tfaot_ms: float = 0
    tensorflow_ms: float = 0
    speed_up: float = 0
    # How tfaot's result differs. It is then not timed.
    wrong: str = ""
