"""What it means to match TensorFlow."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Tensors = Mapping[str, Array]

# The error allowed, relative to the output's peak. Integers and booleans must be exact.
TOLERANCES = {
    "float16": 1e-2,
    "bfloat16": 1e-2,
    "float32": 1e-4,
    "float64": 1e-9,
    "complex64": 1e-4,
    "complex128": 1e-9,
}
# Terms that cancel leave rounding noise, so a smaller peak than this counts as this.
SMALLEST_PEAK = 1e-2


def mismatches(actual: Array, expected: Array) -> npt.NDArray[np.bool_]:
    """Marks the elements that are wrong. NaN and infinity must be where TensorFlow has them."""
    tolerance = TOLERANCES.get(expected.dtype.name)
    if tolerance is None:
        return np.asarray(actual != expected)
    actual, expected = actual.astype(np.complex128), expected.astype(np.complex128)
    peak = np.abs(expected[np.isfinite(expected)]).max(initial=SMALLEST_PEAK)
    return np.asarray(~np.isclose(actual, expected, rtol=0, atol=tolerance * peak, equal_nan=True))


def assert_match(actual: Tensors, expected: Tensors) -> None:
    """Raises AssertionError unless `actual` has every expected tensor, within tolerance."""
    for name, wanted in expected.items():
        found = actual[name]
        if found.dtype == "V2" and wanted.dtype.name == "bfloat16":  # A file has no such type.
            found = found.view(wanted.dtype)
        if (found.dtype, found.shape) != (wanted.dtype, wanted.shape):
            raise AssertionError(
                f"{name} is {found.dtype}{list(found.shape)}, "
                f"but TensorFlow gives {wanted.dtype}{list(wanted.shape)}"
            )
        wrong = np.argwhere(mismatches(found, wanted)).tolist()
        if wrong:
            first = tuple(wrong[0])
            raise AssertionError(
                f"{name} is wrong in {len(wrong)} of {wanted.size} elements; "
                f"{wrong[0]} is {found[first]}, but TensorFlow gives {wanted[first]}"
            )
