"""Between NumPy's arrays and the C API's tensors."""

import ctypes
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

from ._abi import TYPE_NAMES, Quantization, Tensor, decode
from ._error import Error, ErrorCode

Array = npt.NDArray[Any]

# NumPy has no bfloat16, which is the upper half of a float32.
_BFLOAT16_SHIFT = np.uint32(16)
_DTYPES = {name: np.dtype(name) for name in TYPE_NAMES.values() if name != "bfloat16"}
_view_memory: Callable[[Any], Any] = (ctypes.c_char * 0).from_buffer


@dataclass(frozen=True)
class TensorSpec:
    """An input or an output. A dimension that is known only at run time is None."""

    name: str
    dtype: str
    shape: tuple[int | None, ...]
    # The scale and the zero point, if an integer q stands for scale * (q - zero_point).
    quantization: tuple[float, int] | None = field(default=None, repr=False)


def spec_of(tensor: Tensor, quantization: Quantization) -> TensorSpec:
    shape = tuple(None if size < 0 else size for size in tensor.shape[: tensor.rank])
    pair = (quantization.scale, quantization.zero_point) if quantization.scale else None
    return TensorSpec(decode(tensor.name), TYPE_NAMES[tensor.type], shape, pair)


def quote_names(specs: Iterable[TensorSpec]) -> str:
    return ", ".join(f"'{spec.name}'" for spec in specs) or "none"


def has_shape(value: npt.ArrayLike, spec: TensorSpec) -> bool:
    shape = np.shape(value)
    pairs = zip(spec.shape, shape, strict=False)
    return len(shape) == len(spec.shape) and all(own in (None, size) for own, size in pairs)


def has_type(value: npt.ArrayLike, spec: TensorSpec) -> bool:
    """Python's own numbers have any type that they convert to."""
    return (
        is_convertible(value, spec)
        if _is_literal(value)
        else np.asarray(value).dtype.name == spec.dtype
    )


def is_convertible(value: npt.ArrayLike, spec: TensorSpec) -> bool:
    return _convert_for(value, spec) is not None


def to_input(value: npt.ArrayLike, spec: TensorSpec) -> Array:
    """The elements as the library reads them. An array that is already so is not copied."""
    if type(value) is np.ndarray and value.dtype is _DTYPES.get(spec.dtype):
        flags = value.flags
        if flags.c_contiguous and flags.aligned:
            return value
    converted = _convert_for(value, spec)
    if converted is None and spec.quantization:
        raise Error(
            f"input '{spec.name}' is quantized; give {spec.dtype} for the model's own integers, "
            "or floats without NaN for the real values",
            ErrorCode.INVALID_INPUT,
        )
    if converted is None:
        raise Error(
            f"input '{spec.name}' is {spec.dtype}, which cannot hold these "
            f"{np.asarray(value).dtype} values exactly; "
            f"if the loss is meant, convert them with .astype('{spec.dtype}')",
            ErrorCode.INVALID_INPUT,
        )
    return np.require(converted, requirements=["C_CONTIGUOUS", "ALIGNED"])


def storage_of(spec: TensorSpec) -> np.dtype[Any]:
    return np.dtype("uint16" if spec.dtype == "bfloat16" else spec.dtype)


def widen_bfloat16(bits: Array) -> Array:
    return np.asarray(bits.astype(np.uint32) << _BFLOAT16_SHIFT).view(np.float32)


def address_of(array: Array) -> int:
    try:
        return ctypes.addressof(_view_memory(array))
    except TypeError:
        # It is read-only. This way takes three times as long.
        return array.ctypes.data


def _is_literal(value: object) -> bool:
    """Python's own numbers have no precision that the caller chose."""
    if isinstance(value, list | tuple):
        return all(map(_is_literal, value))
    return type(value) in (bool, int, float, complex)


def _convert_for(value: npt.ArrayLike, spec: TensorSpec) -> Array | None:
    given = np.asarray(value)
    if given.dtype.name == "bfloat16":
        given = given.astype(np.float32)
    if spec.dtype == "bfloat16":
        return _to_bfloat16(given)
    if spec.quantization and given.dtype != spec.dtype:
        is_real = given.dtype.kind in ("fi" if _is_literal(value) else "f")
        return _quantize(given, spec.dtype, *spec.quantization) if is_real else None
    return _convert(given, np.dtype(spec.dtype), may_round=_is_literal(value))


def _convert(given: Array, dtype: np.dtype[Any], may_round: bool) -> Array | None:
    """Returns None if a value would change."""
    if given.dtype == dtype:
        return given
    if given.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf"):
        return None
    with np.errstate(all="ignore"):
        converted = given.astype(dtype)
        if may_round and given.dtype.kind in "fc" and dtype.kind in "fc":
            is_kept = np.isfinite(converted) == np.isfinite(given)
        else:
            # Both tests are needed: comparing rounds a large int, and converting back hides a wrap.
            back = (converted if given.dtype.kind == "c" else converted.real).astype(given.dtype)
            is_kept = (converted == given) & (back == given) | np.isnan(converted) & np.isnan(given)
    return converted if np.all(is_kept) else None


def _quantize(real: Array, dtype: str, scale: float, zero_point: int) -> Array | None:
    """Rounds as a QUANTIZE operator would, and saturates. Returns None for NaN."""
    if np.isnan(real).any():
        return None
    with np.errstate(over="ignore"):
        steps = (real.astype(np.float32) / np.float32(scale)).astype(np.float64)
    whole = np.trunc(steps + np.copysign(0.5, steps)) + zero_point
    return np.asarray(np.clip(whole, np.iinfo(dtype).min, np.iinfo(dtype).max), dtype)


def _to_bfloat16(given: Array) -> Array | None:
    single = _convert(given, np.dtype(np.float32), may_round=False)
    if single is None:
        return None
    bits = single.view(np.uint32)
    upper = bits >> _BFLOAT16_SHIFT
    return np.asarray(upper, np.uint16) if np.all(upper << _BFLOAT16_SHIFT == bits) else None
