"""A small compiled model, for tests of where and how it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from harness.commands import Outcome, compile_model, execute, input_flags
from harness.compare import Array, Tensors, assert_match
from harness.graphs import trace

Environment = Mapping[str, str]


@dataclass(frozen=True)
class Model:
    artifact: Path
    inputs: Tensors
    expected: Tensors

    def call(self, env: Environment, *flags: str, inputs: Tensors | None = None) -> Outcome:
        """Runs it on its inputs, and leaves the output in out.npy."""
        folder = self.artifact.parent
        (folder / "out.npy").unlink(missing_ok=True)
        files = input_flags(inputs or self.inputs, folder)
        return execute(self.artifact, *files, "--json", *flags, "-o=out.npy", cwd=folder, env=env)

    def run(self, env: Environment, *flags: str) -> tuple[str, str, str]:
        """Requires the right result. Returns the device, the binary and the warnings."""
        done = self.call(env, *flags)
        report = done.json()
        assert_match({"out0": np.load(self.artifact.parent / "out.npy")}, self.expected)
        return report["device"], report["binary"], done.stderr

    def devices(self, env: Environment) -> dict[str, Any]:
        listed = execute(self.artifact, "--list-devices", "--json", env=env).json()
        return {device["name"]: device for device in listed["devices"]}


def build(
    folder: Path, function: Callable[..., Any], values: Sequence[Array], *flags: str
) -> Model:
    graph = trace(function, [tf.TensorSpec(value.shape, value.dtype) for value in values])
    inputs = graph.feed(*values)
    artifact = compile_model(graph.save(folder / "model.pb"), *flags)
    return Model(artifact, inputs, graph.evaluate(inputs))
