"""Loads a library from a private copy of its bytes.

The system's loader knows a library by its path, so it would answer a recompiled path with the old
model. The copy also outlives whatever becomes of the file, and is what a pickle carries.
"""

import _ctypes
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


class Library:
    def __init__(self, image: bytes) -> None:
        prefix = find_prefix(image)
        descriptor, name = tempfile.mkstemp(prefix="tfaot-", suffix=".library")
        copy = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(image)
            loaded = _load(copy)
        except BaseException:
            copy.unlink()
            raise
        with copy.open("rb") as reader:
            self._image = mmap.mmap(reader.fileno(), 0, access=mmap.ACCESS_READ)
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
        copy.unlink()
    else:
        _ctypes.dlclose(loaded._handle)
