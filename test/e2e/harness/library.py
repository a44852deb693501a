"""Calls a shared library's C API in this process."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from harness.compare import Array

TYPES = {1: "float32", 3: "int32", 9: "int64"}
OK, FAILED, MISUSE = range(3)

Allocate = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_size_t)
Release = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
Log = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("rank", c_size_t),
        ("shape", POINTER(c_int64)),
        ("data", c_void_p),
    )


class Memory(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_size_t))


class Options(ctypes.Structure):
    _fields_ = (("device", c_char_p), ("threads", c_size_t), ("profile", c_int))


class Callbacks(ctypes.Structure):
    _fields_ = (("context", c_void_p), ("allocate", Allocate), ("release", Release), ("log", Log))


def describe(value: Array) -> Tensor:
    [number] = [number for number, name in TYPES.items() if name == value.dtype.name]
    return Tensor(None, number, value.ndim, (c_int64 * value.ndim)(*value.shape), value.ctypes.data)


class Session:
    def __init__(self, path: Path, device: str = "cpu", callbacks: Callbacks | None = None) -> None:
        self.library, self.prefix = ctypes.CDLL(str(path)), path.stem
        self.handle, self.callbacks = c_void_p(), callbacks
        options = Options(device.encode())
        given = byref(callbacks) if callbacks else None
        self.status = self.function("open_with")(byref(options), given, byref(self.handle))

    def function(self, name: str) -> Any:
        return getattr(self.library, f"{self.prefix}_session_{name}")

    def call(self, name: str, *arguments: Any) -> int:
        words = [c_size_t(word) if isinstance(word, int) else word for word in arguments]
        return int(self.function(name)(self.handle, *words))

    def error(self) -> str:
        function = self.function("error")
        function.restype = c_char_p
        return str(function(self.handle).decode())

    def run(self, inputs: Sequence[Array], into: Sequence[Array | None] | None = None) -> int:
        tensors = (Tensor * len(inputs))(*map(describe, inputs))
        if into is None:
            return self.call("run", 0, tensors, len(inputs))
        destinations = [Memory() if x is None else Memory(x.ctypes.data, x.nbytes) for x in into]
        return self.call(
            "run_into", 0, tensors, len(inputs), (Memory * len(into))(*destinations), len(into)
        )

    def output(self, number: int) -> Array:
        """A view of where the output lies."""
        tensor = Tensor()
        if self.call("output", number, byref(tensor)) != OK:
            raise AssertionError(self.error())
        shape, dtype = tensor.shape[: tensor.rank], np.dtype(TYPES[tensor.type])
        memory = (ctypes.c_char * (int(np.prod(shape)) * dtype.itemsize)).from_address(tensor.data)
        return np.frombuffer(memoryview(memory), dtype).reshape(shape)
