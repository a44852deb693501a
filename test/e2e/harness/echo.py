"""An executable whose signatures give their inputs back, to see how it reads and writes files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from harness.commands import Outcome, Word, compile_executable, execute
from harness.compare import Array

# The signature "pair" has two inputs, and outputs whose names need care.
PAIR_OUTPUTS = ['=é/"a"', "007"]


def spec_of(signature: str) -> tf.TensorSpec:
    """A signature is named like "float32 ?x3", or just "bool" for a scalar."""
    dtype, _, shape = signature.partition(" ")
    return tf.TensorSpec([None if d == "?" else int(d) for d in shape.split("x") if d], dtype, "x")


def save_echoes(folder: Path, signatures: Iterable[str]) -> Path:
    def concrete(signature: str) -> Any:
        if signature != "pair":
            return tf.function(lambda x: {"y": x}).get_concrete_function(spec_of(signature))
        specs = tf.TensorSpec([None], name="a"), tf.TensorSpec([], tf.int32, "b")
        first, second = PAIR_OUTPUTS
        return tf.function(lambda a, b: {first: a, second: b}).get_concrete_function(*specs)

    tf.saved_model.save(tf.Module(), folder, {name: concrete(name) for name in signatures})
    return folder


@dataclass(frozen=True)
class Echo:
    artifact: Path
    under: Sequence[Word] = ()

    def call(self, signature: str, *words: Word) -> Outcome:
        """Runs in the current folder."""
        return execute(*self.under, self.artifact, f"--signature={signature}", *words)

    def read(self, signature: str, *words: Word) -> Array:
        """What the model was given."""
        self.call(signature, *words, "-o", "echo.npy").succeeded()
        found: Array = np.load("echo.npy").view(spec_of(signature).dtype.as_numpy_dtype)
        return found


def build_echo(
    folder: Path, signatures: Iterable[str], *flags: str, under: Sequence[Word] = ()
) -> Echo:
    names = sorted(set(signatures))
    model, artifact = save_echoes(folder / "saved", names), folder / "echo.exe"
    chosen = [f"--signature={name}" for name in names]
    compile_executable(model, artifact, *chosen, *(flags or ["--targets=x86-64-sse2"])).succeeded()
    return Echo(artifact, under)


def write(name: str, contents: str | bytes) -> str:
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name
