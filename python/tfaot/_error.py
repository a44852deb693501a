import enum


class ErrorCode(enum.IntEnum):
    """The kind of a failure, numbered as tfaot_error_code in tfaot.h."""

    OTHER = 1
    MISUSE = 2
    INVALID_INPUT = 3
    OUT_OF_MEMORY = 4
    DEVICE_LIMIT = 5
    DEVICE = 6
    IO = 7
    INVALID_STATE_FILE = 8

    @classmethod
    def _missing_(cls, value: object) -> "ErrorCode":
        """A newer library may have more kinds."""
        return cls.OTHER


class Error(Exception):
    """tfaot refused a model, a library, a device or an input.

    The message gives the cause to people, and `code` gives its kind to programs.
    """

    def __init__(self, message: str, code: ErrorCode = ErrorCode.OTHER) -> None:
        super().__init__(message)
        self.code = code
