"""What the tables of ops are written with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.compare import Array
from harness.draw import Draw

draw = Draw()
floats, ints, bools, complexes = draw.floats, draw.ints, draw.bools, draw.complexes


@dataclass(frozen=True)
class Op:
    name: str
    function: Callable[..., Any]
    # Draws the inputs for one of the sizes.
    inputs: Callable[[int], Sequence[Array]]
    sizes: tuple[int, ...]
    # How many of the results are unique. Eigenvectors, for example, have no fixed sign.
    compared: int | None = None
    # Whether the compiler is told only the ranks of the inputs.
    is_dynamic: bool = False


def doubles(*shape: int) -> Array:
    return floats(*shape, dtype=np.float64)


def positives(*shape: int) -> Array:
    return floats(*shape, low=0.1, high=4)


def octets(*shape: int) -> Array:
    return ints(*shape, high=256, dtype=np.uint8)


def longs(*shape: int, high: int) -> Array:
    return ints(*shape, high=high, dtype=np.int64)


def distinct(count: int, high: int) -> Array:
    return np.argsort(floats(high))[:count].astype(np.int32)
