"""A frozen model on disk, with an input and TensorFlow's answer to it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.compare import Array, Tensors


@dataclass(frozen=True)
class Case:
    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model.pb"

    @property
    def index(self) -> Path:
        return self.folder / "case.json"

    @property
    def is_heavy(self) -> bool:
        """Whether it is too slow to emulate."""
        return bool(json.loads(self.index.read_text()).get("heavy"))

    def flags(self) -> list[str]:
        """Tell the compiler where to cut the model, and the shapes of the inputs."""
        shapes = {name: "x".join(map(str, value.shape)) for name, value in self.inputs().items()}
        inputs = [f"--input={name}={shape or 'scalar'}" for name, shape in shapes.items()]
        return inputs + [f"--output={name}" for name in self.outputs()]

    def inputs(self) -> dict[str, Array]:
        return self._load("inputs")

    def outputs(self) -> dict[str, Array]:
        return self._load("outputs")

    def record(self, inputs: Tensors, outputs: Tensors, ops: list[str]) -> None:
        """Writes the index last, so that a case which has one is whole."""
        index = {
            "model": self.model.name,
            "signature": None,
            "inputs": self._save("in", inputs),
            "outputs": self._save("out", outputs),
            "ops": ops,
            "heavy": True,
        }
        self.index.write_text(json.dumps(index, indent=2))

    def _load(self, role: str) -> dict[str, Array]:
        entries = json.loads(self.index.read_text())[role]
        return {entry["name"]: np.load(self.folder / entry["file"]) for entry in entries}

    def _save(self, prefix: str, tensors: Tensors) -> list[dict[str, str]]:
        files = {name: f"{prefix}{index}.npy" for index, name in enumerate(tensors)}
        for name, file in files.items():
            np.save(self.folder / file, tensors[name])
        return [{"name": name, "file": file} for name, file in files.items()]
