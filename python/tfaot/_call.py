"""The C arguments of a call. They are kept for the next one, since ctypes is slow to build them."""

import ctypes
from collections.abc import Collection, Sequence

import numpy as np

from ._abi import TYPE_NUMBERS, Memory, Tensor
from ._arrays import Array, TensorSpec, address_of, storage_of, widen_bfloat16
from ._handle import Handle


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
        # An output of static shape is computed in its array. Any other is copied there.
        self._static = [
            (n, memories[n], spec.shape, storage_of(spec))
            for n, spec in fetched
            if None not in spec.shape
        ]
        for _, memory, shape, dtype in self._static:
            memory.bytes = int(np.prod(shape, dtype=np.int64)) * dtype.itemsize
        self._dynamic = [(n, storage_of(spec)) for n, spec in fetched if None in spec.shape]
        self._bfloat16 = [n for n, spec in fetched if spec.dtype == "bfloat16"]

    def run(self, handle: Handle, inputs: dict[int, Array]) -> dict[int, Array]:
        """Takes and returns arrays by index. An input that is left out must not be needed."""
        for n, array in inputs.items():
            tensor = self._tensors[n]
            tensor.data = address_of(array)
            if (shape := array.shape) != self._shapes[n]:
                tensor.rank, tensor.shape = len(shape), (ctypes.c_int64 * len(shape))(*shape)
                self._shapes[n] = shape
        outputs = {}
        for n, memory, sizes, dtype in self._static:
            outputs[n] = array = np.empty(sizes, dtype)  # type: ignore[arg-type]
            memory.data = address_of(array)
        handle.run(self._arguments, self._has_flags)
        for n, dtype in self._dynamic:
            outputs[n] = handle.copy_output(n, dtype)
        for n in self._bfloat16:
            outputs[n] = widen_bfloat16(outputs[n])
        return outputs
