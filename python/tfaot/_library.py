"""Loads a library from a private copy of its bytes.

The system's loader knows a library by its path, so it would answer a recompiled path with the old
model. The copy also outlives whatever becomes of the file, and is what a pickle carries.
"""

import _ctypes
import contextlib
import ctypes
import hashlib
import mmap
import os
import sys
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ._abi import Api, ModelInfo
from ._error import Error
from ._exports import find_prefix

# Elsewhere a file can be removed while it is loaded, so even a killed process leaves nothing.
MUST_UNLOAD_AT_EXIT = sys.platform == "win32"
_COPY_START, _COPY_END = "tfaot-", ".library"


class Library:
    def __init__(self, image: bytes) -> None:
        prefix = find_prefix(image)
        if MUST_UNLOAD_AT_EXIT:
            _remove_abandoned_copies()
        descriptor, name = tempfile.mkstemp(prefix=_COPY_START, suffix=_COPY_END)
        copy = Path(name)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(copy.unlink)
            # The file stays open from here on, so no other process takes it for abandoned.
            with os.fdopen(descriptor, "wb") as writer, copy.open("rb") as reader:
                writer.write(image)
                writer.flush()
                self._image = mmap.mmap(reader.fileno(), 0, access=mmap.ACCESS_READ)
                on_failure.callback(self._image.close)
            loaded = _load(copy)
            on_failure.pop_all()
        if not MUST_UNLOAD_AT_EXIT:
            copy.unlink()
        weakref.finalize(self, _unload, loaded, self._image, copy).atexit = MUST_UNLOAD_AT_EXIT

        self.api = Api(loaded, prefix)
        self.info = ModelInfo()
        self.api.describe_model(self.info)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[bytes]]:
        return load_library, (self._image[:],)


_by_digest: weakref.WeakValueDictionary[bytes, Library] = weakref.WeakValueDictionary()


def load_library(image: bytes) -> Library:
    """Models of the same bytes share a library, and so their weights."""
    digest = hashlib.sha256(image).digest()
    library = _by_digest.get(digest)
    if library is None:
        library = _by_digest[digest] = Library(image)
    return library


def _remove_abandoned_copies() -> None:
    """Removes the copies of killed processes. Windows refuses to remove one that is in use."""
    for copy in Path(tempfile.gettempdir()).glob(f"{_COPY_START}*{_COPY_END}"):
        with contextlib.suppress(OSError):
            copy.unlink()


def _load(copy: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(copy))
    except OSError as error:
        raise Error(
            f"the system cannot load it ({error}); it must be compiled for this OS and processor, "
            f"and {copy.parent}, which TMPDIR chooses, must allow programs to run"
        ) from None


def _unload(loaded: ctypes.CDLL, image: mmap.mmap, copy: Path) -> None:
    image.close()
    if sys.platform == "win32":
        _ctypes.FreeLibrary(loaded._handle)
        # Another process may be the first to remove it now.
        copy.unlink(missing_ok=True)
    else:
        _ctypes.dlclose(loaded._handle)
