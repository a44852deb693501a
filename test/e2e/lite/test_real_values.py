"""Quantized inputs and outputs, as users give and get them."""

import io
import json
import zipfile
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from tensorflow.lite.python import schema_py_generated as schema

import tfaot as package
from harness.commands import TFAOT, compile_model, execute, tfaot
from harness.lite import LiteModel, fed, result
from harness.media import png, read_png, wav

pytestmark = pytest.mark.usefixtures("in_own_folder")
PIXELS = np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)


def echo(shape, dtype, *quantization):
    """y = x."""
    model = LiteModel()
    x = model.add_tensor("x", fed(np.zeros(shape, dtype), *quantization))
    y = model.add_tensor("y", result(dtype, *quantization))
    model.add_operator("MAXIMUM", [x, x], [y])
    model.expose(y)
    return model


def compiled(model, *flags, trailer=b""):
    (file := Path("model.tflite").absolute()).write_bytes(model.to_bytes() + trailer)
    return compile_model(file, "--targets=native", *flags)


def integers(artifact, *words):
    execute(artifact, *words, "-o", "y.npy").succeeded()
    return np.load("y.npy")


@pytest.fixture(scope="module")
def quarters_file(tmp_path_factory):
    return echo([1, 4], "int8", 0.25, -10).save(
        tmp_path_factory.mktemp("quarters") / "model.tflite"
    )


@pytest.fixture(scope="module")
def quarters(quarters_file):
    return compile_model(quarters_file, "--targets=native")


REAL, STORED = [[1.0, -0.375, 0.125, 1000.0]], [[-6, -12, -9, 127]]


def test_an_array_of_the_inputs_own_type_is_taken_and_written_as_it_is(quarters):
    np.save("x.npy", np.int8(STORED))
    np.int8(STORED).tofile("x.bin")
    for file in "x.npy", "x.bin":
        found = integers(quarters, file)
        assert (found.dtype, found.tolist()) == (np.int8, STORED)


def test_floats_and_text_are_real_values(quarters):
    np.save("single.npy", np.float32(REAL))
    np.savez("double.npz", x=REAL)
    Path("x.json").write_text(json.dumps(REAL))
    Path("x.csv").write_text("1,-0.375,0.125,1000\n")
    for given in "single.npy", "double.npz", "x.json", "x.csv", f"--input={REAL}":
        assert integers(quarters, given).tolist() == STORED


@pytest.mark.parametrize(
    ("value", "pattern"),
    [(np.int64(STORED), "int64.*give int8.*float32"), (np.float32([[0, np.nan, 0, 0]]), "NaN")],
)
def test_other_integers_and_nan_are_refused(quarters, value, pattern):
    np.save("x.npy", value)
    execute(quarters, "x.npy").refused(pattern)


def test_summaries_classes_and_text_files_have_real_values(quarters):
    real, given = [1.0, -0.5, 0.25, 34.25], f"--input={REAL}"
    printed = execute(quarters, given).succeeded().stdout
    assert "y: int8 1x4, scale 0.25, zero point -10\n  [1, -0.5, 0.25, 34.25]" in printed
    (output,) = execute(quarters, given, "--json", "--top=1").json()["outputs"]
    assert output["quantization"] == {"scale": 0.25, "zero_point": -10}
    assert (output["values"], output["top"]) == (real, [[{"index": 3, "score": 34.25}]])
    execute(quarters, given, "-o", "y.csv").succeeded()
    assert np.loadtxt("y.csv", delimiter=",").tolist() == real


def test_python_takes_real_values_or_the_integers(quarters_file):
    model = package.load(package.compile(quarters_file, output="model.so", compiler=TFAOT))
    assert model.inputs[0].quantization == model.outputs[0].quantization == (0.25, -10)
    for given in np.int8(STORED), np.float64(REAL), REAL:
        assert model(given).tolist() == STORED
    with pytest.raises(package.Error, match="quantized; give int8"):
        model(np.int64(STORED))


def test_a_pinned_input_is_a_real_value():
    assert integers(compiled(echo([], "int8", 0.25, -10), "--set=x=2")) == -2


def test_sound_is_quantized():
    Path("x.wav").write_bytes(wav(np.array([[0.5], [-1], [0.25], [0]])))
    artifact = compiled(echo([1, 4], "int8", 1 / 64, 3), "--sample-rate=8000")
    assert integers(artifact, "x.wav").tolist() == [[35, -61, 19, 3]]


@pytest.mark.parametrize(
    ("dtype", "scale", "zero_point", "name"),
    [
        ("uint8", 1 / 128, 128, "-1..1"),
        ("int8", 1 / 127.5, -1, "-1..1"),
        ("int8", 0.003915, -128, "0..1"),
        ("int8", 1.0, -128, "0..255"),
    ],
)
def test_each_pixel_is_a_byte_where_the_quantization_shows_the_range(
    dtype, scale, zero_point, name
):
    Path("x.png").write_bytes(png(PIXELS))
    artifact = compiled(echo([1, 16, 16, 3], dtype, scale, zero_point))
    assert f"pixels {name}" in execute(artifact, "--info").succeeded().stdout
    assert (integers(artifact, "x.png")[0] == PIXELS.astype(int) + np.iinfo(dtype).min).all()


def test_another_range_of_pixels_must_be_stated():
    Path("x.png").write_bytes(png(PIXELS))
    artifact = compiled(echo([1, 16, 16, 3], "uint8", 2.0, 100))
    execute(artifact, "x.png").refused("does not show which range.*--pixels=0..255")
    assert (integers(artifact, "x.png", "--pixels=0..255")[0] == (PIXELS + 1.0) // 2 + 100).all()
    execute(artifact, "x.png", "--pixels=0..255", "-o", "y.png").succeeded()
    assert abs(read_png("y.png").astype(int) - PIXELS).max() == 1


def metadata(mean=None, std=None, labels_file=None):
    """Written by slot, since TensorFlow has no classes for this schema."""
    builder = flatbuffers.Builder()

    def table(slots):
        builder.StartObject(8)
        for slot, value in slots.items():
            if isinstance(value, np.uint8):
                builder.PrependUint8Slot(slot, int(value), 0)
            else:
                builder.PrependUOffsetTRelativeSlot(slot, value, 0)
        return builder.EndObject()

    def one(offset):
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    sides = {}
    if mean:
        lists = dict(enumerate(builder.CreateNumpyVector(np.float32(x)) for x in (mean, std)))
        unit = table({0: np.uint8(1), 1: table(lists)})
        sides[2] = one(table({3: table({0: np.uint8(2), 1: table({})}), 4: one(unit)}))
    if labels_file:
        file = table({0: builder.CreateString(labels_file), 2: np.uint8(2)})
        sides[3] = one(table({6: one(file)}))
    builder.Finish(table({3: one(table(sides))}), b"M001")
    return bytes(builder.Output())


def with_metadata(model, content):
    model.root.metadata = [entry := schema.MetadataT()]
    entry.name, entry.buffer = "TFLITE_METADATA", model.add_buffer(content)
    return model


def archive(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, text in files.items():
            zipped.writestr(name, text)
    return buffer.getvalue()


def test_metadata_gives_the_normalization():
    Path("x.png").write_bytes(png(PIXELS))
    model = with_metadata(echo([1, 16, 16, 3], "float32"), metadata([100, 110, 120], [64]))
    assert (
        integers(compiled(model), "x.png")[0] == (PIXELS - np.float32([100, 110, 120])) / 64
    ).all()


def test_metadata_gives_the_labels_unless_the_user_does():
    model = with_metadata(echo([1, 3], "uint8", 0.5, 0), metadata(labels_file="en"))
    artifact = compiled(
        model, trailer=archive(fr="un\ndeux\ntrois\n", en="one\r\ntwo\r\nthree\r\n")
    )
    Path("own.txt").write_text("a\nb\nc\n")
    for flags, label in (["--top=1"], "two"), (["--labels=own.txt"], "b"):
        (output,) = execute(artifact, "--input=[[1,7,2]]", "--json", *flags).json()["outputs"]
        assert output["top"][0][0] == {"index": 1, "label": label, "score": 7}


def test_labels_that_are_missing_or_too_few_are_left_out():
    model = with_metadata(echo([1, 3], "float32"), metadata(labels_file="en"))
    for trailer, is_warned in (b"", False), (archive(en="one\ntwo\n"), True):
        done = execute(compiled(model, trailer=trailer), "--input=[[1,7,2]]", "--top=1").succeeded()
        assert (done.stdout.split(), "left out" in done.stderr) == (["y:", "7", "1"], is_warned)


@pytest.mark.parametrize(
    ("content", "pattern"),
    [(metadata([0], [1])[:-9], "metadata is damaged"), (metadata([0], [0]), "impossible normal")],
    ids=["damaged", "impossible"],
)
def test_wrong_metadata_is_refused(content, pattern):
    model = with_metadata(echo([1, 4, 4, 3], "float32"), content)
    tfaot(model.save(Path("model.tflite"))).refused(pattern)
