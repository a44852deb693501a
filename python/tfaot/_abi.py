"""The part of tfaot.h that this package calls."""

import ctypes
from ctypes import POINTER, Structure, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any

OK = 0

TYPE_NAMES = {
    1: "float32",
    2: "float64",
    3: "int32",
    4: "uint8",
    5: "int16",
    6: "int8",
    8: "complex64",
    9: "int64",
    10: "bool",
    14: "bfloat16",
    17: "uint16",
    18: "complex128",
    19: "float16",
    22: "uint32",
    23: "uint64",
}
TYPE_NUMBERS = {name: number for number, name in TYPE_NAMES.items()}


class Tensor(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("rank", c_size_t),
        ("shape", POINTER(c_int64)),
        ("data", c_void_p),
    )


class Memory(Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_size_t))


class Quantization(Structure):
    _fields_ = (("scale", ctypes.c_float), ("zero_point", c_int))


class ModelInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("compiler", c_char_p),
        ("target_count", c_size_t),
        ("signature_count", c_size_t),
        ("weight_bytes", c_size_t),
        ("state_bytes", c_size_t),
    )


class SignatureInfo(Structure):
    _fields_ = (("name", c_char_p), ("input_count", c_size_t), ("output_count", c_size_t))


class SessionOptions(Structure):
    _fields_ = (("device", c_char_p), ("threads", c_size_t), ("profile", c_int))


class SessionInfo(Structure):
    _fields_ = (
        ("device", c_char_p),
        ("device_description", c_char_p),
        ("threads", c_size_t),
        ("kernel_count", c_size_t),
        ("binary", c_char_p),
    )


class Api:
    """A library's functions, less their prefix. ctypes releases the GIL while one runs."""

    def __init__(self, library: ctypes.CDLL, prefix: str) -> None:
        def bind(name: str, result: Any, *parameters: Any) -> Any:
            return ctypes.CFUNCTYPE(result, *parameters)((f"{prefix}_{name}", library))

        def bind_newer(name: str, result: Any, *parameters: Any) -> Any:
            """None in a library from before the function was added."""
            return bind(name, result, *parameters) if hasattr(library, f"{prefix}_{name}") else None

        session, tensor, index = c_void_p, POINTER(Tensor), c_size_t
        flags = c_void_p, c_size_t
        self.describe_model = bind("describe_model", None, POINTER(ModelInfo))
        self.target = bind("target", c_char_p, index)
        self.describe_signature = bind("describe_signature", c_int, index, POINTER(SignatureInfo))
        self.describe_input = bind("describe_input", c_int, index, index, tensor)
        self.describe_output = bind("describe_output", c_int, index, index, tensor)
        self.input_position = bind_newer("input_position", c_int, index, index)
        self.output_position = bind_newer("output_position", c_int, index, index)
        quantization = c_int, index, index, POINTER(Quantization)
        self.input_quantization = bind_newer("input_quantization", *quantization)
        self.output_quantization = bind_newer("output_quantization", *quantization)
        self.operation = bind_newer("operation", c_char_p, index, index)
        self.needed_inputs = bind_newer("needed_inputs", c_int, index, *flags, *flags)
        self.open = bind("session_open", c_int, POINTER(SessionOptions), POINTER(session))
        self.close = bind("session_close", None, session)
        self.error = bind("session_error", c_char_p, session)
        self.error_code = bind_newer("session_error_code", c_int, session)
        self.warnings = bind("session_warnings", c_char_p, session)
        self.describe = bind("session_describe", c_int, session, POINTER(SessionInfo))
        # These are in every call, and take their arguments as they are, without conversions.
        self.run_into = getattr(library, f"{prefix}_session_run_into")
        self.fetch = getattr(library, f"{prefix}_session_fetch", None)
        self.output = getattr(library, f"{prefix}_session_output")
        self.allow_spills = bind_newer("session_allow_spills", None, session)
        self.seed = bind_newer("session_seed", c_int, session, c_int64)
        self.reset = bind("session_reset", c_int, session)
        self.save_state = bind("session_save_state", c_int, session, c_char_p)
        self.load_state = bind("session_load_state", c_int, session, c_char_p)


def decode(text: bytes) -> str:
    """Names in a model need not be UTF-8."""
    return text.decode(errors="backslashreplace")
