"""The executable's pictures, sounds, .npz archives and raw bytes."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from harness.commands import ROOT, compile_model, execute
from harness.devices import FOREIGN_DEVICES
from harness.draw import Draw
from harness.echo import PAIR_OUTPUTS, build_echo, write
from harness.graphs import trace
from harness.media import png, read_png, wav

pytestmark = pytest.mark.usefixtures("in_own_folder")
draw = Draw()
OPEN = "float32 ?x?x?x3"
BYTES = "uint8 ?x?x?"
RGBA = draw.ints(10, 14, 4, high=256, dtype=np.uint8)
RGB, GREY = RGBA[..., :3], RGBA[..., :1]
DEEP = draw.ints(10, 14, 1, high=2**16, dtype=np.uint16)
SMOOTH = np.uint8(tf.image.resize(RGB[:3, :4], [40, 56]))
LUMA = [[0.299], [0.587], [0.114]]
SOUND = draw.ints(20, 2, low=-128, high=128) / 128
MONO = SOUND[:, :1]
UNIT, RATE = "--pixels=0..1", "--sample-rate=8000"


def jpeg(pixels, **options):
    return tf.io.encode_jpeg(pixels, **options).numpy()


def resized(pixels, *size):
    return tf.image.resize(np.float32(pixels), size, antialias=True).numpy()


def float_wav(samples):
    """In the extensible form, after a chunk of odd size, and with the sizes that a pipe leaves."""
    width = samples.itemsize
    form = struct.pack("<HHIIHHHHIH14x", 0xFFFE, 1, 8000, 0, width, 8 * width, 22, 0, 0, 3)
    head = b"RIFF\xff\xff\xff\xffWAVELIST\1\0\0\0a\0fmt \x28\0\0\0" + form
    return head + b"data\xff\xff\xff\xff" + samples.tobytes()


def npz(*arrays, save=np.savez, **named):
    save(buffer := io.BytesIO(), *arrays, **named)
    return buffer.getvalue()


def flipped(contents, place):
    return contents[:place] + bytes([contents[place] ^ 1]) + contents[place + 1 :]


# The signature, the file, the flags, and what the model must get.
READINGS = {
    "open size": (OPEN, png(RGB), UNIT, RGB[None] / 255),
    "alpha is dropped": (OPEN, png(RGBA), UNIT, RGB[None] / 255),
    "grey to colour": (OPEN, png(GREY), UNIT, GREY[None].repeat(3, -1) / 255),
    "colour to grey": ("float32 ?x?x?x1", png(RGB), UNIT, RGB[None] @ LUMA / 255),
    "16 bits": ("float32 ?x?x?x1", png(DEEP), UNIT, DEEP[None] / 65535),
    "16 bits whole": ("uint16 ?x?x1", png(DEEP), "", DEEP),
    "uint8": (BYTES, png(RGB), "", RGB),
    "int8": ("int8 ?x?x4", png(RGBA), "--mean=128", RGBA - 128.0),
    "NCHW": ("float32 1x3x?x?", png(RGB), UNIT, RGB.transpose(2, 0, 1)[None] / 255),
    "resized": ("float32 ?x23x5x3", png(RGB), UNIT, resized(RGB, 23, 5)[None] / 255),
    "one open side": ("float32 5x?x3", png(RGB), UNIT, resized(RGB, 5, 7) / 255),
    "flattened": ("float32 ?x64", png(GREY), UNIT, resized(GREY, 8, 8).reshape(1, 64) / 255),
    "mean and std": (OPEN, png(RGB), "--mean 127.5 --std 127.5", RGB[None] / 127.5 - 1),
    "caffe": (OPEN, png(RGB), "--bgr --mean=104,117,123", RGB[None, ..., ::-1] - [104, 117, 123]),
    "fractions": (OPEN, png(RGB), "--mean=.4,.5,.6 --std=.25", RGB[None] / 63.75 - [1.6, 2, 2.4]),
    **{
        f"{8 * n}-bit wav": ("float32 ?x?x?", wav(SOUND, n), RATE, SOUND[None])
        for n in (1, 2, 3, 4)
    },
    "float wav": ("float32 ?", float_wav(np.float32(MONO)), RATE, MONO[:, 0]),
    "double wav": ("float32 ?", float_wav(MONO), RATE, MONO[:, 0]),
    "mixed down": ("float32 ?", wav(SOUND), RATE, SOUND.mean(axis=1)),
    "planar wav": ("float32 2x?", wav(SOUND), RATE, SOUND.T),
    "padded wav": ("float32 ?x64", wav(MONO), RATE, np.pad(MONO.T, [(0, 0), (0, 44)])),
    "int16 wav": ("int16 ?x1", wav(MONO), RATE, MONO * 32768),
    "sample rate": ("int32", wav(MONO), "", np.array(8000)),
    "npz": (BYTES, npz(other=GREY, x=RGB), "", RGB),
    "compressed npz": (BYTES, npz(SMOOTH, save=np.savez_compressed), "", SMOOTH),
}

# The signature, the file's name, its contents, and the cause.
REFUSALS = [
    (OPEN, "x.png", png(RGB)[:-20], "truncated"),
    (OPEN, "x.png", flipped(png(RGB), 100), "damaged"),
    (OPEN, "x.jpg", jpeg(SMOOTH)[:-50], "truncated"),
    (OPEN, "x.jpg", jpeg(SMOOTH).replace(b"\0\x28\0\x38", b"\x7f\0\x7f\0"), "too many"),
    (OPEN, "x.jpg", b"\xff\xd8\xff\xc4\x10\x03\0" + b"\xff" * 4096 + b"\xff\xd9", "damaged"),
    (OPEN, "x.jpg", b"<svg/>", "neither PNG nor JPEG"),
    ("float32 ?", "x.png", png(RGB), "1, 3 or 4 channels"),
    ("int8 ?x?x4", "x.png", png(RGBA), "int8 cannot hold"),
    ("float32 ?", "x.wav", wav(MONO)[:-3], "truncated"),
    ("float32 ?", "x.wav", wav(MONO).replace(b"\1\0\1\0", b"\7\0\1\0", 1), "PCM"),
    ("float32 ?x64", "x.wav", wav(MONO.repeat(4, 0)), "80 samples at 8000 Hz"),
    ("float32 2x?", "x.wav", wav(MONO), "1 channel"),
    ("int16 ?x1", "x.wav", wav(MONO, 3), "int16 cannot hold"),
    (BYTES, "x.npz", npz(RGB)[:-30], "truncated"),
    (BYTES, "x.npz", flipped(npz(RGB), 300), "damaged"),
    (BYTES, "x.npz", npz(a=RGB, b=RGB), "no array named 'x'; it has 'a', 'b'"),
    ("float32 ?", "x.raw", bytes(7), "7 bytes"),
    ("float32 ?x64", "x.bin", bytes(260), r"shape 65, but the model takes \?x64"),
]


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    signatures = [row[0] for row in [*READINGS.values(), *REFUSALS]]
    return build_echo(
        tmp_path_factory.mktemp("echo"), [*signatures, "pair", "uint16 ?x?x3", "uint16 ?x?x4"]
    )


def check_reading(echo, case):
    signature, contents, flags, expected = READINGS[case]
    found = echo.read(signature, write("no ending", contents), *flags.split())
    assert found.shape == expected.shape
    assert_allclose(found, expected, atol=2e-6, rtol=1e-7)


@pytest.mark.parametrize("case", READINGS)
def test_reads_each_format(echo, case):
    check_reading(echo, case)


@pytest.mark.parametrize("row", REFUSALS, ids=lambda row: f"{row[1]} {row[3]}")
def test_error_names_the_defect_in_a_file(echo, row):
    signature, name, contents, cause = row
    flags = {"x.wav": [RATE], "x.png": ["--pixels=0..255"]}.get(name, [])
    echo.call(signature, write(name, contents), *flags).refused(f"{name}.*{cause}")


def check_jpeg(echo, contents):
    expected = tf.io.decode_jpeg(contents, dct_method="INTEGER_ACCURATE").numpy()
    assert_allclose(np.int32(echo.read(BYTES, write("x.JPG", contents))), expected, atol=3)


@pytest.mark.parametrize("pixels", [SMOOTH, SMOOTH[..., :1]], ids=["colour", "grey"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_is_as_tensorflow_decodes_it(echo, pixels, progressive):
    check_jpeg(echo, jpeg(pixels, progressive=progressive))


UPRIGHT = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a, -1),
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: np.rot90,
}


@pytest.mark.parametrize("orientation", UPRIGHT)
def test_exif_turns_a_picture_upright(echo, orientation):
    def exif(mark, order):
        return mark + struct.pack(f"{order}HIHHHIH6x", 42, 8, 1, 0x112, 3, 1, orientation)

    segment, chunk = b"Exif\0\0" + exif(b"MM", ">"), b"eXIf" + exif(b"II", "<")
    segment = b"\xff\xe1" + struct.pack(">H", len(segment) + 2) + segment
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    for plain, place, added in (jpeg(RGB), 2, segment), (png(RGB), 33, chunk):
        expected = UPRIGHT[orientation](echo.read(BYTES, write("plain", plain)))
        turned = write("turned", plain[:place] + added + plain[place:])
        assert_array_equal(echo.read(BYTES, turned), expected)


@pytest.mark.parametrize(
    ("signature", "pixels", "flags"),
    [
        (OPEN, RGB, UNIT),
        (OPEN, RGB, "--bgr --mean=1,2,3 --std=50"),
        ("float32 1x3x?x?", SMOOTH, UNIT),
        ("float32 ?x?x?x1", GREY, UNIT),
        ("uint16 ?x?x1", DEEP, ""),
        ("uint16 ?x?x3", np.dstack([DEEP, ~DEEP, DEEP[::-1]]), ""),
        ("uint16 ?x?x4", np.dstack([DEEP, ~DEEP, DEEP[::-1], DEEP // 2]), ""),
        # Noise is the worst case of the encoder's memory.
        (BYTES, np.random.default_rng(0).integers(256, size=(1024, 1024, 3), dtype=np.uint8), ""),
        (BYTES, np.tile(SMOOTH, (9, 9, 1)), ""),
    ],
)
def test_image_round_trips(echo, signature, pixels, flags):
    echo.call(signature, write("x.png", png(pixels)), *flags.split(), "-o=y.png").succeeded()
    assert_array_equal(read_png("y.png", pixels.dtype), pixels)


def test_png_output_is_clipped_and_must_be_an_image(echo):
    def paint(values, flag="--output-pixels=0..1"):
        return echo.call(OPEN, values, flag, "-o=y.png")

    paint("[[[[-9,0.5,200]]]]", UNIT).refused("--output-pixels=0..1")
    paint("[[[[-9,0.5,200]]]]").succeeded()
    assert read_png("y.png").tolist() == [[[0, 128, 255]]]
    paint("[[[[0,nan,0]]]]").refused("cannot be nan")
    paint("[[[[0,0,0]]],[[[0,0,0]]]]").refused("2x1x1x3")


def test_mean_and_std_are_refused_where_they_cannot_apply(echo):
    echo.call("float32 ?", "1,2", "--mean=1").refused("apply to PNG and JPEG")
    echo.call(OPEN, write("x.png", png(RGB)), "--mean=1,2").refused("each of the 3")
    echo.call(BYTES, "x.png", "--std=255").refused("uint8 cannot hold")


def test_upscaled_luma_gets_the_input_colours_back(tmp_path):
    def enlarge(luma):
        return tf.transpose(tf.image.resize(luma, [80, 112]), [0, 3, 1, 2])

    graph = trace(enlarge, [tf.TensorSpec([1, 40, 56, 1])])
    artifact = compile_model(graph.save(tmp_path / "enlarge.pb"), "--targets=x86-64-sse2")
    execute(artifact, write("small.png", png(SMOOTH)), UNIT, "-o=big.png").succeeded()
    assert_allclose(read_png("big.png"), resized(SMOOTH, 80, 112), atol=0.51)


def test_raw_bytes_fill_a_batch(echo):
    values = draw.floats(3, 64)
    write("x.dat", values.tobytes())
    assert_array_equal(echo.read("float32 ?x64", "raw:x.dat"), values)
    echo.call("float32 ?x64", "raw:x.dat", "-o=y.raw").succeeded()
    assert Path("y.raw").read_bytes() == values.tobytes()


def check_bundle(echo, contents):
    echo.call("pair", write("in.npz", contents), "-o=out.npz").succeeded()
    first, second = PAIR_OUTPUTS
    with np.load("out.npz") as found:
        assert {name: found[name].tolist() for name in found} == {first: [1, 2], second: 3}


A, B = np.float32([1, 2]), np.int32(3)


def test_one_archive_holds_all_inputs_or_outputs(echo, monkeypatch):
    check_bundle(echo, npz(b=B, a=A))
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    check_bundle(echo, npz(b=B, a=A, save=np.savez_compressed))


@pytest.mark.parametrize(
    ("flags", "under"),
    [
        ("--targets=x86-64-sse2 --os=windows", [ROOT / "tools/under-wine"]),
        ("--targets=armv7", FOREIGN_DEVICES[1].emulator),
    ],
    ids=["windows", "armv7"],
)
def test_formats_work_on_other_platforms(flags, under, tmp_path):
    signatures = [BYTES, "float32 ?x23x5x3", "float32 ?x?x?", "float64 ?", "pair"]
    echo = build_echo(tmp_path, signatures, *flags.split(), under=under)
    check_reading(echo, "resized")
    check_reading(echo, "24-bit wav")
    steady = echo.read(
        "float64 ?", write("x.wav", wav(np.full((400, 1), 0.5))), "--sample-rate=11025"
    )
    assert_allclose(steady[200:300], 0.5, atol=1e-5)
    check_jpeg(echo, jpeg(SMOOTH))
    check_bundle(echo, npz(a=A, b=B, save=np.savez_compressed))
    echo.call(BYTES, write("x.png", png(RGB)), "-o=y.png").succeeded()
    assert_array_equal(read_png("y.png"), RGB)
    echo.call("float64 ?", write("x.csv", "a;b\r\n0,1;-1,7e308\r\n"), "-o=y.json").succeeded()
    assert Path("y.json").read_text() == '{"y": [0.1, -1.7e+308]}\n'
