"""Random quantized graphs, held to the reference kernels of TensorFlow Lite.

usage: tools/python -m differential.quantized FIRST_SEED COUNT
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from harness.commands import compile_model
from harness.compare import assert_match
from harness.devices import devices_in_turn, target_flags
from harness.lite import LiteModel, Operand, constant, interpret, options
from harness.lite_table import DrawQuantized, like

GRAPHS_PER_ARTIFACT = 5
SIZES = 1, 2, 3, 5, 8, 13, 17, 30
CHANNELS = 1, 3, 4, 7, 16, 24, 33, 64
ACTIVATIONS = "NONE", "NONE", "RELU", "RELU6"
MAX_ELEMENTS = 100_000

T = TypeVar("T")


@dataclass(frozen=True)
class Image:
    """A tensor of the model, whose `operand` has its shape and quantization."""

    number: int
    operand: Operand

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.operand.value.shape)


class RandomGraph:
    def __init__(self, model: LiteModel, seed: int) -> None:
        self.model, self.seed, self.draw = model, seed, DrawQuantized(seed)
        self.dtype = self.pick(["int8", "int8", "uint8", "int16"])
        shape = self.pick([1, 1, 2]), self.pick(SIZES), self.pick(SIZES), self.pick(CHANNELS)
        first = self.draw.fed(self.dtype, *shape)
        self.images = [Image(self.add(first), first)]
        steps: list[Callable[[Image], None]] = [
            *[self.convolve, self.depthwise, self.combine] * 2,
            *[self.pool, self.pad, self.average, self.connect, self.activate, self.concatenate],
            self.swish,
        ]
        for _ in range(self.pick(range(3, 10))):
            x = self.pick(self.images[-2:])
            (self.pick(steps) if x.operand.value.size < MAX_ELEMENTS else self.average)(x)
        for image in {self.pick(self.images[1:]).number, self.images[-1].number}:
            model.expose(image)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.draw.random.integers(len(choices))]

    def add(self, operand: Operand) -> int:
        return self.model.add_tensor(f"seed{self.seed}_{len(self.model.graph.tensors)}", operand)

    def apply(
        self,
        kind: str,
        inputs: Sequence[Image | Operand],
        shape: Sequence[int],
        settings: Any = None,
        keeps_scale: bool = False,
    ) -> None:
        numbers = [x.number if isinstance(x, Image) else self.add(x) for x in inputs]
        first = inputs[0].operand if isinstance(inputs[0], Image) else inputs[0]
        y = like(first) if keeps_scale else self.draw.result(self.dtype)
        self.images.append(Image(self.add(y), replace(y, value=np.zeros(shape, self.dtype))))
        self.model.add_operator(kind, numbers, [self.images[-1].number], settings)

    def weights(self, x: Image, shape: Sequence[int], axis: int) -> list[Operand]:
        """With their bias."""
        reach = 2 / np.sqrt(np.prod(shape) / shape[axis])
        if self.dtype == "uint8":
            w = replace(self.draw.fed("uint8", *shape, reach=reach), role="constant")
        else:
            scales = reach / 127 * self.draw.random.uniform(0.5, 1.5, self.pick([1, shape[axis]]))
            w = constant(np.maximum(self.draw.integers("int8", *shape), -127), scales, 0, axis)
        step = np.asarray(x.operand.scale) * np.asarray(w.scale)
        wide = np.int64 if self.dtype == "int16" else np.int32
        return [w, constant((self.draw.floats(shape[axis]) / step / 3).astype(wide), step)]

    def window(self, x: Image) -> tuple[int, list[int], dict[str, Any]]:
        """Returns the taps along an axis, the result's shape but for its channels, and options."""
        taps, stride = self.pick([1, 1, 2, 3, 3, 5]), self.pick([1, 1, 2])
        is_valid = min(x.shape[1:3]) >= taps and self.pick([False, True])
        sizes = [(size - (taps if is_valid else 1)) // stride + 1 for size in x.shape[1:3]]
        fields = {
            "stride_h": stride,
            "stride_w": stride,
            "padding": "VALID" if is_valid else "SAME",
        }
        return taps, [x.shape[0], *sizes], fields | self.activation()

    def activation(self) -> dict[str, Any]:
        return {"fused_activation_function": self.pick(ACTIVATIONS)}

    def convolve(self, x: Image) -> None:
        (taps, shape, fields), channels = self.window(x), self.pick(CHANNELS)
        weights = self.weights(x, [channels, taps, taps, x.shape[3]], 0)
        self.apply("CONV_2D", [x, *weights], [*shape, channels], options("Conv2D", **fields))

    def depthwise(self, x: Image) -> None:
        (taps, shape, fields), multiplier = self.window(x), self.pick([1, 1, 1, 2])
        channels = multiplier * x.shape[3]
        settings = options("DepthwiseConv2D", depth_multiplier=multiplier, **fields)
        weights = self.weights(x, [1, taps, taps, channels], 3)
        self.apply("DEPTHWISE_CONV_2D", [x, *weights], [*shape, channels], settings)

    def connect(self, x: Image) -> None:
        channels = self.pick(CHANNELS)
        settings = options("FullyConnected", keep_num_dims=True, **self.activation())
        weights = self.weights(x, [channels, x.shape[3]], 0)
        self.apply("FULLY_CONNECTED", [x, *weights], [*x.shape[:3], channels], settings)

    def combine(self, x: Image) -> None:
        def fits(y: Image) -> bool:
            return all(size in {1, own} for size, own in zip(y.shape, x.shape, strict=True))

        kind, y = (
            self.pick(["ADD", "ADD", "SUB", "MUL"]),
            self.pick(list(filter(fits, self.images))),
        )
        self.apply(kind, [x, y], x.shape, options(kind.title(), **self.activation()))

    def pool(self, x: Image) -> None:
        taps, shape, fields = self.window(x)
        settings = options("Pool2D", filter_height=taps, filter_width=taps, **fields)
        kind = self.pick(["MAX_POOL_2D", "AVERAGE_POOL_2D"])
        self.apply(kind, [x], [*shape, x.shape[3]], settings, keeps_scale=True)

    def pad(self, x: Image) -> None:
        margins = self.draw.random.integers(0, 3, (4, 2), np.int32) * np.array(
            [[0], [1], [1], [0]], np.int32
        )
        self.apply("PAD", [x, constant(margins)], x.shape + margins.sum(1), keeps_scale=True)

    def average(self, x: Image) -> None:
        shape = x.shape[0], 1, 1, x.shape[3]
        self.apply("MEAN", [x, constant([1, 2])], shape, options("Reducer", keep_dims=True))

    def activate(self, x: Image) -> None:
        kind = self.pick(
            ["RELU", "RELU6", "LEAKY_RELU", "HARD_SWISH"][: 3 + (self.dtype != "int16")]
        )
        self.apply(
            kind, [x], x.shape, options("LeakyRelu", alpha=0.2) if kind == "LEAKY_RELU" else None
        )

    def swish(self, x: Image) -> None:
        scale, zero_point = {"int8": (2**-8, -128), "uint8": (2**-8, 0), "int16": (2**-15, 0)}[
            self.dtype
        ]
        gate = replace(x.operand, role="result", scale=scale, zero_point=zero_point)
        self.model.add_operator("LOGISTIC", [x.number], [number := self.add(gate)])
        self.apply("MUL", [x, Image(number, gate)], x.shape, options("Mul", **self.activation()))

    def concatenate(self, x: Image) -> None:
        shape = *x.shape[:3], 2 * x.shape[3]
        self.apply(
            "CONCATENATION", [x, x], shape, options("Concatenation", axis=3), keeps_scale=True
        )


def check_seeds(first: int, folder: Path) -> None:
    """Raises AssertionError if one of the graphs from that seed on is wrong."""
    turn = first // GRAPHS_PER_ARTIFACT
    model = LiteModel(dynamic_shapes=turn % 3 == 2)
    for seed in range(first, first + GRAPHS_PER_ARTIFACT):
        RandomGraph(model, seed)
    expected = interpret(model.to_bytes(), model.inputs)
    devices = devices_in_turn("quantized", turn)
    artifact = compile_model(model.save(folder / "model.tflite"), *target_flags(devices))
    for device in devices:
        assert_match(device.run(artifact, model.inputs, model.outputs), expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()
    failures, end = 0, arguments.first_seed + arguments.count
    for first in range(arguments.first_seed, end, GRAPHS_PER_ARTIFACT):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check_seeds(first, Path(folder))
            except AssertionError as failure:
                failures += 1
                print(f"from seed {first}: {failure}", flush=True)
    raise SystemExit(f"{failures} artifact(s) were wrong" if failures else 0)


if __name__ == "__main__":
    main()
