"""Pictures and sounds as the bytes of files."""

import io
import wave
from pathlib import Path

import numpy as np
import tensorflow as tf

from harness.compare import Array


def png(pixels: Array) -> bytes:
    return bytes(tf.io.encode_png(pixels).numpy())


def read_png(name: str, dtype: tf.DType = tf.uint8) -> Array:
    return np.asarray(tf.io.decode_png(Path(name).read_bytes(), dtype=dtype))


def wav(samples: Array, width: int = 2, rate: int = 8000) -> bytes:
    """`samples` has a column for each channel, from -1 to 1."""
    whole = np.round(samples * 2 ** (8 * width - 1)).astype(np.int64) + (128 if width == 1 else 0)
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((samples.shape[1], width, rate, 0, "NONE", ""))
        file.writeframes(whole.reshape(-1, 1).view(np.uint8)[:, :width].tobytes())
    return buffer.getvalue()
