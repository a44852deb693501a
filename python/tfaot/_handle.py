"""One session of the C API, for one thread at a time."""

import ctypes
import os
import tempfile
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from ._abi import OK, SessionInfo, SessionOptions, Tensor, decode
from ._arrays import Array, address_of
from ._error import Error, ErrorCode
from ._library import MUST_UNLOAD_AT_EXIT, Library


class Handle:
    def __init__(self, library: Library, device: str | None, threads: int | None) -> None:
        self._api = library.api
        self._pointer = ctypes.c_void_p()
        self._process = os.getpid()
        self._warned = 0
        self._output = Tensor()
        self._output_pointer = ctypes.byref(self._output)
        options = SessionOptions(device.encode() if device else None, threads or 0)
        status = self._api.open(options, self._pointer)
        # It holds the library, which is therefore unloaded only after its sessions.
        self.close = weakref.finalize(self, _close, library, self._pointer, self._process)
        self.close.atexit = MUST_UNLOAD_AT_EXIT
        self._check(status)
        self.spills = bool(self._api.allow_spills)
        if self._api.allow_spills:
            self._api.allow_spills(self._pointer)

    @property
    def is_inherited(self) -> bool:
        """Whether a fork has left its threads and its driver behind."""
        return self._process != os.getpid()

    def device(self) -> str:
        info = SessionInfo()
        self._check(self._api.describe(self._pointer, info))
        return decode(info.device)

    def seed(self, seed: int) -> None:
        if not self._api.seed:
            raise Error("the library is too old to take a seed; compile the model again")
        self._check(self._api.seed(self._pointer, seed))

    def run(self, arguments: tuple[object, ...], has_flags: bool) -> None:
        function: Any = self._api.fetch if has_flags else self._api.run_into
        if status := function(self._pointer, *arguments):
            self._check(status)

    def take_output(self, index: int, dtype: np.dtype[Any], offered: Array | None) -> Array:
        """Copies it, unless it has just filled the `offered` array."""
        tensor = self._output
        self._check(self._api.output(self._pointer, ctypes.c_size_t(index), self._output_pointer))
        shape = tuple(tensor.shape[: tensor.rank])
        if offered is not None and offered.shape == shape:
            return offered
        array = np.empty(shape, dtype)
        if array.size:
            ctypes.memmove(address_of(array), tensor.data, array.nbytes)
        return array

    def take_warnings(self) -> list[str]:
        text = self._api.warnings(self._pointer)
        if len(text) == self._warned:
            return []
        unreported, self._warned = text[self._warned :], len(text)
        return decode(unreported).splitlines()

    def reset(self) -> None:
        self._check(self._api.reset(self._pointer))

    def save_state(self, path: Path) -> None:
        self._check(self._api.save_state(self._pointer, os.fsencode(path)))

    def load_state(self, path: Path) -> None:
        self._check(self._api.load_state(self._pointer, os.fsencode(path)))

    def get_state(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save_state(Path(folder, "state"))
            return Path(folder, "state").read_bytes()

    def set_state(self, state: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "state").write_bytes(state)
            self.load_state(Path(folder, "state"))

    def _check(self, status: int) -> None:
        if status != OK:
            code = self._api.error_code(self._pointer) if self._api.error_code else ErrorCode.OTHER
            raise Error(decode(self._api.error(self._pointer)), ErrorCode(code))


def _close(library: Library, pointer: ctypes.c_void_p, process: int) -> None:
    # A child would wait for threads that only its parent has.
    if process == os.getpid():
        library.api.close(pointer)
