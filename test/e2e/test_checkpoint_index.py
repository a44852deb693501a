"""A checkpoint's index may be compressed, though today's TensorFlow does not write it so."""

import struct

import numpy as np
import tensorflow as tf

from harness.commands import run_artifact, tfaot
from harness.compare import assert_match

PLAIN, SNAPPY = b"\0", b"\1"
FOOTER_BYTES, TRAILER_BYTES = 48, 5
ONE_RESTART = struct.pack("<II", 0, 1)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def first_varint(data):
    return data[0] if data[0] < 128 else data[0] & 127 | first_varint(data[1:]) << 7


def with_checksum(block):
    crc = 0xFFFFFFFF
    for byte in block:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return block + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def compressed(table):
    """Its one block of entries becomes a single literal of Snappy's."""
    entries = table[: first_varint(table[-FOOTER_BYTES:]) - TRAILER_BYTES]
    packed = varint(len(entries)) + struct.pack("<BH", 61 << 2, len(entries) - 1) + entries
    place = varint(0) + varint(len(packed))
    listing = bytes([0, 1, len(place)]) + b"\xff" + place + ONE_RESTART
    file, footer = with_checksum(packed + SNAPPY), b""
    for block in ONE_RESTART, listing:
        footer += varint(len(file)) + varint(len(block))
        file += with_checksum(block + PLAIN)
    return file + footer.ljust(FOOTER_BYTES - 8, b"\0") + table[-8:]


def test_compressed_index_is_read(tmp_path):
    module = tf.Module()
    module.scale = tf.Variable([2.0, 3.0])
    call = tf.function(lambda x: {"y": x * module.scale})
    tf.saved_model.save(module, tmp_path, call.get_concrete_function(tf.TensorSpec([2], name="x")))
    index = tmp_path / "variables/variables.index"
    index.write_bytes(compressed(index.read_bytes()))
    # TensorFlow vouches for the file.
    expected = {"y": tf.saved_model.load(tmp_path).scale.numpy()}
    tfaot(tmp_path, "--targets=x86-64-sse2", "-o", tmp_path / "model").succeeded()
    assert_match(run_artifact(tmp_path / "model", {"x": np.ones(2, np.float32)}, ["y"]), expected)
