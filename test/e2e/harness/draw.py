"""Seeded test data."""

import numpy as np
import numpy.typing as npt

from harness.compare import Array


class Draw:
    """Make one for each file, so that its data does not depend on which other files run."""

    def __init__(self, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)

    def floats(
        self, *shape: int, low: float = -1, high: float = 1, dtype: npt.DTypeLike = np.float32
    ) -> Array:
        return np.asarray(self._random.uniform(low, high, shape), dtype)

    def complexes(self, *shape: int, dtype: npt.DTypeLike = np.complex64) -> Array:
        real, imaginary = self._random.uniform(-1, 1, (2, *shape))
        return np.asarray(real + 1j * imaginary, dtype)

    def ints(
        self, *shape: int, low: int = 0, high: int = 10, dtype: npt.DTypeLike = np.int32
    ) -> Array:
        """Draws from low up to, but not including, high."""
        return np.asarray(self._random.integers(low, high, shape), dtype)

    def bools(self, *shape: int) -> Array:
        return self.ints(*shape, high=2, dtype=np.bool_)
