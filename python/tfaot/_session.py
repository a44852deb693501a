"""A model's state and device, which follow it across threads, forks and pickles."""

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from ._error import Error, ErrorCode
from ._forks import new_lock
from ._handle import Handle
from ._library import Library

T = TypeVar("T")


class Session:
    """It opens at its first use, so a process that only passes a pickle on needs no device."""

    def __init__(
        self,
        library: Library,
        device: str | None,
        threads: int | None,
        state: bytes | None = None,
        seed: int | None = None,
    ) -> None:
        self.library = library
        self._device = device
        self._threads = threads
        self._pending_state = state
        self._seed = seed
        self._handle: Handle | None = None
        self._is_closed = False
        self._lock = new_lock()

    def use(self, action: Callable[..., T], *arguments: object) -> T:
        """Calls `action` with the handle, which no other thread has meanwhile."""
        with self._lock:
            handle = self._handle
            if handle is None or self._is_closed or handle.is_inherited:
                self._check_usable()
                handle = self._handle = self._open()
                self._pending_state = None
            result = action(handle, *arguments)
            unreported = handle.take_warnings()
        for line in unreported:
            warnings.warn(line, RuntimeWarning, stacklevel=1)
        return result

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._handle:
                self._handle.close()

    def __reduce__(self) -> tuple[type["Session"], tuple[Any, ...]]:
        with self._lock:
            self._check_usable()
            return Session, (self.library, self._device, self._threads, self._state(), self._seed)

    def _check_usable(self) -> None:
        if self._is_closed:
            raise Error("the model is closed", ErrorCode.MISUSE)
        if self._handle and self._handle.is_inherited:
            device = self._handle.device()
            if not device.startswith("cpu"):
                raise Error(
                    f"the model is on {device}, whose driver does not survive a fork; "
                    "start workers with 'spawn' or 'forkserver'",
                    ErrorCode.DEVICE,
                )

    def _state(self) -> bytes | None:
        if self._handle and self.library.info.state_bytes:
            return self._handle.get_state()
        return self._pending_state

    def _open(self) -> Handle:
        # A child stays on its parent's CPU, since "auto" would ask the drivers again.
        device = self._handle.device() if self._handle else self._device
        handle = Handle(self.library, device, self._threads)
        if self._seed is not None:
            handle.seed(self._seed)
        if state := self._state():
            handle.set_state(state)
        return handle
