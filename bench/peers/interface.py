"""What a converted model takes and gives, where that differs from its case."""

from collections.abc import Sequence

import numpy as np

from bench.case import Case
from harness.compare import Array

# The peers have no variables, so a model's state is one more input and one more output.
STATE_SHAPES = {"dtln": (8, 128)}
STATE, NEXT_STATE = "state", "next_state"
IMAGE_RANK = 4


class Interface:
    def __init__(self, case: Case, form: str) -> None:
        self.case = case
        self.inputs = case.inputs()
        self._shapes = case.output_shapes()
        self.outputs = list(self._shapes)
        if shape := STATE_SHAPES.get(case.name):
            self.inputs[STATE] = np.zeros(shape, np.float32)
            self.outputs.append(NEXT_STATE)

        # An engine that prefers channels first gets its images so, and is not timed transposing.
        self.nchw_inputs: list[str] = []
        self.nchw_outputs: list[str] = []
        for name, image in self.inputs.items():
            if form.startswith("nchw") and image.ndim == IMAGE_RANK:
                self.inputs[name] = np.ascontiguousarray(image.transpose(0, 3, 1, 2))
                self.nchw_inputs.append(name)
                self.nchw_outputs += [
                    n for n, s in self._shapes.items() if s[:-1] == image.shape[:-1]
                ]

    def restore(self, values: Sequence[Array]) -> dict[str, Array]:
        """Gives the outputs the names and the layout that the case has."""
        return {
            name: value.transpose(0, 2, 3, 1) if name in self.nchw_outputs else value
            for name, value in zip(self.outputs, values, strict=True)
        }
