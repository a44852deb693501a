"""Reads and compares a bundle's tensors, with only Python's own modules."""

from __future__ import annotations

import ast
import math
import struct
from pathlib import Path
from typing import Any, NamedTuple

# NumPy's code for a type, and its name and code in `struct`. A complex number is two values.
TYPES = {
    "b1": ("bool", "?"),
    "f2": ("float16", "e"),
    "f4": ("float32", "f"),
    "f8": ("float64", "d"),
    "V2": ("bfloat16", "H"),
    "c8": ("complex64", "f"),
    "c16": ("complex128", "d"),
    **{f"i{2**n}": (f"int{8 * 2**n}", code) for n, code in enumerate("bhiq")},
    **{f"u{2**n}": (f"uint{8 * 2**n}", code) for n, code in enumerate("BHIQ")},
}


class Tensor(NamedTuple):
    dtype: str
    shape: list[int]
    values: list[float]


def split_npy(file: Path) -> tuple[Any, bytes]:
    """The header and the values of version 1 in C order, which NumPy and artifacts write."""
    contents = file.read_bytes()
    (length,) = struct.unpack_from("<H", contents, 8)
    return ast.literal_eval(contents[10 : 10 + length].decode()), contents[10 + length :]


def read_npy(file: Path) -> Tensor:
    header, contents = split_npy(file)
    dtype, code = TYPES[header["descr"][1:]]
    values = [value for (value,) in struct.iter_unpack(f"<{code}", contents)]
    if dtype == "bfloat16":  # The upper half of a float32.
        values = [struct.unpack("<f", struct.pack("<I", int(bits) << 16))[0] for bits in values]
    return Tensor(dtype, list(header["shape"]), values)


def is_within(found: float, wanted: float, bound: float) -> bool:
    """A negative bound asks for the same value with the same sign."""
    is_same = found == wanted or (math.isnan(found) and math.isnan(wanted))
    if bound < 0:
        return is_same and math.copysign(1, found) == math.copysign(1, wanted)
    return is_same or abs(found - wanted) <= bound


def difference(found: Tensor, wanted: Tensor, bounds: Tensor) -> str:
    """Empty if they match. `bounds` has the error that each element may have."""
    if (found.dtype, found.shape) != (wanted.dtype, wanted.shape):
        return f"is {found.dtype}{found.shape}, but TensorFlow gives {wanted.dtype}{wanted.shape}"
    parts = 2 if wanted.dtype.startswith("complex") else 1
    for place, value in enumerate(wanted.values):
        other, element = found.values[place], place // parts
        if not is_within(other, value, bounds.values[element]):
            return f"has {other} at element {element}, but TensorFlow gives {value}"
    return ""
