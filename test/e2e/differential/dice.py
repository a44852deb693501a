"""The random choices that a graph is made of."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from harness.compare import Array

T = TypeVar("T")

# Around the widths of vectors, panels and tiles.
SMALL_SIZES = (1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 13)
LARGE_SIZES = (1, 3, 4, 8, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 96, 130)
# The square of a flattened width could fill the machine.
MOST_DRAWN = 1 << 24


class Dice:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def chance(self, probability: float) -> bool:
        return bool(self._random.random() < probability)

    def between(self, low: int, high: int) -> int:
        """Both ends are possible."""
        return int(self._random.integers(low, high, endpoint=True))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def order(self, count: int) -> list[int]:
        return [int(number) for number in self._random.permutation(count)]

    def axis(self, value: Array) -> int:
        return self.between(0, value.ndim - 1)

    def axes(self, value: Array) -> list[int]:
        return sorted(self.order(value.ndim)[: self.between(1, value.ndim)])

    def width(self) -> int:
        return self.pick(LARGE_SIZES)

    def shape(self) -> list[int]:
        rank = self.pick((0, 1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5))
        shape = [self.pick(SMALL_SIZES) for _ in range(rank)]
        if rank >= 4:
            shape[0] = self.pick((1, 1, 2, 3))
        if rank and self.chance(0.7):
            shape[-1] = self.width()
        if rank in (2, 3, 4) and self.chance(0.3):
            shape[-2] = self.width()
        if rank and self.chance(0.05):
            shape[self.between(0, rank - 1)] = 0
        return shape

    def floats(self, *shape: int) -> Array:
        if math.prod(shape) > MOST_DRAWN:
            raise ValueError(f"{shape} is too large to draw")
        return np.asarray(self._random.uniform(-1, 1, shape), np.float32)

    def weights(self, *shape: int) -> Array:
        """Scaled so that a sum over all but the last axis stays near 1."""
        return np.asarray(
            self.floats(*shape) * 2 / math.sqrt(math.prod(shape[:-1]) or 1), np.float32
        )

    def indices(self, bound: int, *shape: int) -> Array:
        return np.asarray(self._random.integers(0, bound, shape), np.int32)
