import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops
signal = tf.signal
# Every dynamic length uses the same algorithm, which is slow to compile.
ONLY_STATIC = {"only_static": "another case has dynamic lengths"}


def both_ways(z):
    return signal.fft(z), signal.ifft(z)


def real_both_ways(*lengths):
    """The inverse is given more than a real signal's spectrum can hold."""
    forward, back = [
        (signal.rfft, signal.irfft),
        (signal.rfft2d, signal.irfft2d),
        (signal.rfft3d, signal.irfft3d),
    ][len(lengths) - 1]
    return lambda z: (forward(tf.math.real(z), lengths), back(z, lengths))


def planes_and_volumes(z):
    return signal.fft2d(z), signal.ifft2d(z), signal.fft3d(z), signal.ifft3d(z)


def named_axes(z):
    given = {"fft_length": [6, 2], "axes": [-1, 0]}
    complexes = [kind(input=z, **given) for kind in (raw.FFTND, raw.IFFTND, raw.IRFFTND)]
    return complexes, raw.RFFTND(input=tf.math.real(z), **given)


def last_axes(z):
    z = tf.transpose(tf.pad(z[:2], [[0, 0], [0, 0], [0, 1]]), [1, 2, 0])
    results = signal.fft2d(z), signal.ifft2d(z), signal.irfft2d(z, [6, 2])
    return [tf.transpose(y, [2, 0, 1]) for y in (*results, signal.rfft2d(tf.math.real(z), [6, 2]))]


def short_time(x):
    frames = signal.stft(x, frame_length=20, frame_step=10, fft_length=32)
    return tf.abs(frames), signal.inverse_stft(frames, 20, 10, 32)


def real_of_fed_length(x, length):
    return raw.RFFT(input=x, fft_length=tf.ensure_shape(length, [1]))


test_fourier = table_test(
    Case("one_stage", signal.fft, [draw.complexes(3, 13)]),
    Case("three_stages", both_ways, [draw.complexes(2 * 3 * 5 * 7 * 37)], **ONLY_STATIC),
    Case("butterflies", both_ways, [draw.complexes(2, 1024)], **ONLY_STATIC),
    Case("odd_butterflies", both_ways, [draw.complexes(7 * 11 * 13)], **ONLY_STATIC),
    Case("vectors_overlap", real_both_ways(400), [draw.complexes(3, 390)]),
    Case("short_runs", real_both_ways(90), [draw.complexes(2, 90, dtype="c16")], **ONLY_STATIC),
    Case("long_columns", real_both_ways(96, 2), [draw.complexes(96, 2)], **ONLY_STATIC),
    Case("prime", signal.ifft, [draw.complexes(2, 131, dtype="c16")]),
    Case(
        "one_and_none",
        lambda z: (signal.fft(z), signal.fft(z[:0])),
        [draw.complexes(2, 1)],
        **ONLY_STATIC,
    ),
    Case("planes_and_volumes", planes_and_volumes, [draw.complexes(2, 3, 4, 5)], **ONLY_STATIC),
    Case("wide_planes", signal.fft2d, [draw.complexes(2, 60, 11)], **ONLY_STATIC),
    Case("real_even_padded", real_both_ways(128), [draw.complexes(2, 50)]),
    Case("real_odd_cropped", real_both_ways(7), [draw.complexes(2, 9, dtype="c16")]),
    Case("real_planes", real_both_ways(5, 4), [draw.complexes(2, 4, 6)]),
    Case("real_volumes", real_both_ways(2, 3, 5), [draw.complexes(3, 3, 5)], **ONLY_STATIC),
    Case("named_axes", named_axes, [draw.complexes(3, 4, 5)], reference=last_axes, **ONLY_STATIC),
    Case("short_time", short_time, [draw.floats(2, 75)], **ONLY_STATIC),
    Case("fed_length", real_of_fed_length, [draw.floats(2, 50), np.int32([45])], **ONLY_STATIC),
    Case(
        "too_short",
        lambda x: raw.RFFT(input=x, fft_length=[8]),
        [draw.floats(7)],
        only_dynamic="it is refused when compiling",
        refused_at_run="RFFT.*dimension of 7, and fft_length needs 8",
    ),
)
