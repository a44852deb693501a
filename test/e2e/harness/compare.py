"""What it means to match TensorFlow.

Each element is judged by itself, and the rule follows from where the expected tensor came from.

- A result of `Graph.evaluate` may be off by as much as rounding in the ops before it can move that
  element, which harness/rounding.py measures. If no op rounds, the bits must be equal.
- Any other array is held to the tolerance of one elementwise op.
- `of_whole_model` marks results whose graph is not at hand, such as those of a corpus.

Integers and booleans must be equal, and NaN and infinity must be where TensorFlow has them.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Tensors = Mapping[str, Array]
Mask = npt.NDArray[np.bool_]

# The error of one op, relative to its result, or for a sum to its terms.
OP_TOLERANCES = {
    "float16": 2e-3,
    "bfloat16": 1e-2,
    "float32": 1e-5,
    "float64": 1e-12,
    "complex64": 1e-5,
    "complex128": 1e-12,
}
# However many ops round, no error may exceed this share of the output's peak.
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

# Yields the error that each element may have. The loosest counts, and a negative one asks for equal
# bits. Each may cost a run of the graph, so they are drawn only while elements are in doubt.
Bounds = Callable[[], Iterable[Array | float]]


class Reference(np.ndarray[Any, Any]):
    """An expected tensor with its error bounds. What is computed from it does not inherit them."""

    bounds: Bounds | None = None


def with_bounds(value: npt.ArrayLike, bounds: Bounds) -> Array:
    reference = np.asarray(value).view(Reference)
    reference.bounds = bounds
    return reference


def of_whole_model(outputs: Mapping[str, npt.ArrayLike]) -> dict[str, Array]:
    """For outputs that are sums of unknown terms. Only their peak limits their error."""
    return {name: with_bounds(value, lambda: [np.inf]) for name, value in outputs.items()}


def peak(value: Array) -> float:
    return float(np.abs(value[np.isfinite(value)]).max(initial=SMALLEST_PEAK))


def widened(value: Array) -> Array:
    return np.asarray(value, np.complex128 if np.iscomplexobj(value) else np.float64)


def one_op_bound(value: Array) -> Array:
    return np.asarray(OP_TOLERANCES[value.dtype.name] * np.abs(np.nan_to_num(widened(value))))


def bits_differ(a: Array, b: Array) -> Mask:
    as_bytes = f"V{a.dtype.itemsize}"
    return np.asarray(np.asarray(a).view(as_bytes) != np.asarray(b).view(as_bytes))


def underflow_of(dtype: np.dtype[Any]) -> float:
    """Devices may flush denormals or keep them. Those of float16 are normal in float32."""
    limits = np.finfo(np.float32 if dtype.name == "bfloat16" else dtype)
    return float(limits.smallest_subnormal if dtype == np.float16 else limits.smallest_normal)


@np.errstate(all="ignore")
def mismatches(actual: Array, expected: Array) -> Mask:
    """Marks the elements that are wrong."""
    dtype = expected.dtype
    if dtype.name not in TOLERANCES:
        return np.asarray(actual != expected)
    wrong = bits_differ(actual, expected)
    if not wrong.any():
        return wrong

    found, wanted = widened(actual), widened(expected)
    bounds = getattr(expected, "bounds", None) or (lambda: [one_op_bound(expected)])
    is_same = (found == wanted) | (np.isnan(found) & np.isnan(wanted))
    error = np.where(is_same, 0, np.abs(found - wanted))
    underflow = underflow_of(dtype)
    beyond_limit = ~(error <= TOLERANCES[dtype.name] * peak(wanted))
    for bound in bounds():
        wrong = wrong & (beyond_limit | (error > bound + underflow))
        if not wrong.any():
            break
    return np.asarray(wrong)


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
                f"{wrong[0]} is {found[first]!s}, but TensorFlow gives {wanted[first]!s}"
            )
