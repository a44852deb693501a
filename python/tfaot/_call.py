"""The C arguments of a call. They are kept for the next one, since ctypes is slow to build them."""

import ctypes
import math
from collections.abc import Collection, Sequence
from typing import cast

import numpy as np

from ._abi import TYPE_NUMBERS, Memory, Tensor
from ._arrays import Array, TensorSpec, address_of, storage_of, widen_bfloat16
from ._handle import Handle

# A smaller output is copied in less time than it takes to offer it an array.
_MIN_UNCOPIED_BYTES = 8192


class Call:
    """One thread at a time may use it."""

    def __init__(
        self,
        signature: int,
        inputs: Sequence[TensorSpec],
        outputs: Sequence[TensorSpec],
        fetches: Collection[int],
        flags: bytes | None,
    ) -> None:
        tensors = (Tensor * len(inputs))(*(Tensor(type=TYPE_NUMBERS[x.dtype]) for x in inputs))
        memories = (Memory * len(outputs))()
        size = ctypes.c_size_t
        self._has_flags = flags is not None
        self._arguments = (
            *(size(signature), tensors, size(len(tensors))),
            *(() if flags is None else (flags, size(len(flags)))),
            *(memories, size(len(memories))),
        )
        self._tensors = list(tensors)
        self._shapes: list[tuple[int, ...] | None] = [None] * len(inputs)
        fetched = [(n, spec) for n, spec in enumerate(outputs) if n in fetches]
        # An output is computed in its array. A dynamic shape is expected to be as in the last run.
        self._static = [
            (n, memories[n], cast("tuple[int, ...]", spec.shape), storage_of(spec))
            for n, spec in fetched
            if None not in spec.shape
        ]
        for _, memory, shape, dtype in self._static:
            memory.bytes = math.prod(shape) * dtype.itemsize
        self._dynamic = [(n, memories[n], storage_of(x)) for n, x in fetched if None in x.shape]
        self._expected: dict[int, tuple[int, ...]] = {}
        self._bfloat16 = [n for n, spec in fetched if spec.dtype == "bfloat16"]

    def run(self, handle: Handle, inputs: dict[int, Array]) -> dict[int, Array]:
        """Takes and returns arrays by index. An input that is left out must not be needed."""
        for n, array in inputs.items():
            tensor = self._tensors[n]
            tensor.data = address_of(array)
            if (shape := array.shape) != self._shapes[n]:
                tensor.rank, tensor.shape = len(shape), (ctypes.c_int64 * len(shape))(*shape)
                self._shapes[n] = shape
                self._expected.clear()
        outputs = {}
        for n, memory, sizes, dtype in self._static:
            outputs[n] = array = np.empty(sizes, dtype)
            memory.data = address_of(array)
        for n, memory, dtype in self._dynamic:
            memory.data, memory.bytes = None, 0
            if n in self._expected:
                outputs[n] = array = np.empty(self._expected[n], dtype)
                memory.data, memory.bytes = address_of(array), array.nbytes
        handle.run(self._arguments, self._has_flags)
        for n, _, dtype in self._dynamic:
            outputs[n] = array = handle.take_output(n, dtype, outputs.get(n))
            if handle.spills and array.nbytes >= _MIN_UNCOPIED_BYTES:
                self._expected[n] = array.shape
        for n in self._bfloat16:
            outputs[n] = widen_bfloat16(outputs[n])
        return outputs
