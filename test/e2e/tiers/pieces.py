"""A long suite is a list of named commands, which can be selected, timed and resumed."""

import fnmatch
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from harness.commands import ROOT, Word


@dataclass(frozen=True)
class Piece:
    name: str
    command: Sequence[Word]
    env: Mapping[str, str] = field(default_factory=dict)

    def run(self, log: TextIO | None = None) -> bool:
        """Returns whether it passed. Without a log, its output goes to this process's."""
        done = subprocess.run(
            self.command,
            cwd=ROOT,
            env={**os.environ, **self.env},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        return done.returncode == 0


def select(pieces: Sequence[Piece], patterns: Sequence[str]) -> list[Piece]:
    """The pieces whose names match a shell pattern, or all if there is no pattern."""
    names = [piece.name for piece in pieces]
    chosen = set() if patterns else set(names)
    for pattern in patterns:
        if not (matches := fnmatch.filter(names, pattern)):
            raise SystemExit(f"error: no piece matches '{pattern}'; --list names them")
        chosen.update(matches)
    return [piece for piece in pieces if piece.name in chosen]
