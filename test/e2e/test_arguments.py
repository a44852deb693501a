"""Which tensor each file on the executable's command line is for, and in which format."""

from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_array_equal

from harness.commands import WRONG_USAGE, compile_model, execute
from harness.echo import Echo, build_echo, write
from harness.media import png

pytestmark = pytest.mark.usefixtures("in_own_folder")
SSE2 = "--targets=x86-64-sse2"
USER, ITEM = np.float32([[5, 7]]), np.float32([[1, 2]])
ROW = tf.TensorSpec([None, 2])
DICTS = {
    "alike": {"user": ROW, "item": ROW},
    "types": {"user": ROW, "item": tf.TensorSpec([None, 2], tf.int32)},
    "shapes": {"user": tf.TensorSpec([1, None]), "item": ROW},
    "picture": {"user": ROW, "item": tf.TensorSpec([1, 1, 3], tf.uint8)},
}


def save(name, *arrays):
    with Path(name).open("wb") as file:
        for array in arrays:
            np.save(file, array)
    return name


@pytest.fixture(scope="module")
def ordered(tmp_path_factory):
    user, item = keras.Input([2], name="user"), keras.Input([2], name="item")
    folder = tmp_path_factory.mktemp("ordered") / "model.saved"
    outputs = [user - item * float(n) for n in range(12)]
    keras.Model([user, item], outputs).export(folder, verbose=False)
    return compile_model(folder, SSE2)


@pytest.fixture(scope="module")
def unordered(tmp_path_factory):
    """Its signatures take a dict, and give it back."""

    def trace(specs):
        named = {key: tf.TensorSpec(spec.shape, spec.dtype, key) for key, spec in specs.items()}
        return tf.function(lambda inputs: inputs).get_concrete_function(named)

    folder = tmp_path_factory.mktemp("unordered") / "model.saved"
    tf.saved_model.save(tf.Module(), folder, {name: trace(d) for name, d in DICTS.items()})
    return Echo(compile_model(folder, SSE2, *(f"--signature={name}" for name in DICTS)))


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    types = ["float32", "float16", "int32", "uint64", "bool", "complex64"]
    return build_echo(tmp_path_factory.mktemp("echo"), [f"{name} ?" for name in types])


def test_files_go_in_the_models_order(ordered):
    np.savez("both.npz", USER, ITEM)
    for words in [save("u.npy", USER), save("i.npy", ITEM)], ["both.npz"]:
        execute(ordered, *words, "-o=0.npy", "-o=1.npy", "-o=2.npy").succeeded()
        assert_array_equal(np.load("2.npy"), USER - 2 * ITEM)


def test_info_shows_the_order(ordered, unordered):
    [signature] = execute(ordered, "--info", "--json").json()["signatures"]
    assert signature["input_order"] == ["user", "item"]
    assert signature["output_order"] == [f"output_{n}" for n in range(12)]
    assert "user: float32 ?x2, position 1" in execute(ordered, "--info").stdout
    assert "user: float32 ?x2, no position" in execute(unordered.artifact, "--info").stdout


def test_files_without_an_order_are_refused_with_the_names(unordered):
    files = save("u.npy", USER), save("i.npy", ITEM)
    unordered.call("alike", *files).refused("'item', 'user' have no order.*--input NAME=FILE")
    unordered.call("alike", "u.npy").refused("missing.*'item', 'user'", [WRONG_USAGE])
    unordered.call("alike", "u.npy", save("z.npy", USER.T)).refused("'z.npy' fits none")
    np.savez("both.npz", USER, ITEM)
    unordered.call("alike", "both.npz").refused("no array named")
    words = "alike", "--input=user=u.npy", "i.npy", "-o=y.npy"
    unordered.call(*words).refused("'item', 'user', which have no order", [WRONG_USAGE])
    unordered.call(*words, "--output=user=z.npy").succeeded()
    assert_array_equal(np.load("y.npy"), ITEM)


@pytest.mark.parametrize(
    ("signature", "user", "item"),
    [
        ("types", USER, np.int32(ITEM)),
        ("types", np.float64(USER) / 2, np.int64(ITEM)),
        ("shapes", USER, ITEM.repeat(3, 0)),
        ("alike", USER, {"item": ITEM}),
        ("picture", USER, np.uint8([[[1, 2, 3]]])),
    ],
)
def test_files_are_assigned_by_type_and_shape_if_unambiguous(unordered, signature, user, item):
    if isinstance(item, dict):
        np.savez(other := "i.npz", **item)
        item = item["item"]
    else:
        other = write("i.png", png(item)) if signature == "picture" else save("i.npy", item)
    for files in [save("u.npy", user), other], [other, "u.npy"]:
        unordered.call(signature, *files, "-o=y.npz").succeeded()
        with np.load("y.npz") as found:
            assert_array_equal(found["user"], user)
            assert_array_equal(found["item"], item)


def test_arrays_of_a_stream_go_in_the_order_of_the_command_line(ordered):
    save("both.npy", USER, ITEM)
    twice = "--input=user=/dev/stdin --input=item=/dev/stdin --output=output_1=y.npy"
    for command in f'cat both.npy | "$0" {twice}', f'"$0" {twice} < both.npy':
        execute("sh", "-c", command, ordered).succeeded()
        assert_array_equal(np.load("y.npy"), USER - ITEM)
    save("one.npy", USER)
    execute("sh", "-c", f'cat one.npy | "$0" {twice}', ordered).refused("given 2 times")
    execute(ordered, "one.npy", "one.npy", "--output=output_1=y.npy").succeeded()
    assert_array_equal(np.load("y.npy"), [[0, 0]])


def test_no_array_of_a_stream_is_dropped(echo):
    echo.call("float32 ?", save("x.npy", USER[0], ITEM[0])).refused("more than 1 array")
    piped = 'cat x.npy | "$0" "--signature=float32 ?" /dev/stdin'
    execute("sh", "-c", piped, echo.artifact).refused("more than 1 array")
    write("x.npy", Path(save("x.npy", USER[0])).read_bytes() + ITEM.tobytes())
    echo.call("float32 ?", "x.npy").refused("goes on after its array")


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("float32", [0.1, -0.0, np.inf, np.nan, 1e-40]),
        ("float16", [1 + 2**-11 + 2**-40]),
        ("float32", [2**24 + 1, -(2**63)]),
        ("int32", [-(2**31), 7]),
        ("int32", [3.0]),
        ("int32", np.uint8([255])),
        ("uint64", [2**63 - 1]),
        ("bool", [0, 1]),
        ("complex64", [0.1 + 2j]),
    ],
)
def test_numpys_default_types_are_converted(echo, dtype, values):
    np.savez("x.npz", values)
    for file in save("x.npy", values), "x.npz":
        assert echo.read(f"{dtype} ?", file).tobytes() == np.array(values).astype(dtype).tobytes()


@pytest.mark.parametrize(
    ("dtype", "values", "cause"),
    [
        ("float32", [1, 1e39], "number 1 of its float64 array: float32 cannot hold 1e\\+39"),
        ("float32", [1e-50], "would become 0"),
        ("int32", [1.5], "cannot hold 1.5"),
        ("int32", [2**31], "cannot hold 2147483648"),
        ("uint64", [-1], "cannot hold -1"),
        ("float32", np.uint8([255]), "uint8.*float32"),
        ("float32", [1j], "complex128.*float32"),
    ],
)
def test_lossy_conversion_is_refused(echo, dtype, values, cause):
    echo.call(f"{dtype} ?", save("x.npy", values)).refused(cause)


@pytest.mark.parametrize("name", ["y.bmp", "y.xlsx", "y.tiff", "y.mat", "y.parquet", "y.jpg"])
def test_unsupported_output_extension_is_refused(echo, name):
    echo.call("float32 ?", "1,2", "-o", name).refused("not written.*npy:", [WRONG_USAGE])
    assert not Path(name).exists()
    echo.call("float32 ?", "1,2", "-o", f"npy:{name}").succeeded()
    assert_array_equal(np.load(name), [1, 2])


def test_each_extension_round_trips(echo):
    Path("v1.x").mkdir()
    readers = {"y.txt": np.loadtxt, "y.bin": lambda name: np.fromfile(name, np.float32)}
    for name, read in (readers | dict.fromkeys(["v1.x/y", "y.out", "y.1"], np.load)).items():
        echo.call("float32 ?", "1,2", "-o", name).succeeded()
        assert_array_equal(read(name), [1, 2])


@pytest.mark.parametrize(
    ("kind", "start"),
    {
        "BMP": b"BM\x3a\0\0\0\0\0\0\0\x36\0",
        "GIF": b"GIF89a",
        "TIFF": b"II*\0",
        "WebP": b"RIFF\x1a\0\0\0WEBPVP8L",
        "FLAC": b"fLaC",
    }.items(),
)
def test_error_names_an_unsupported_format(echo, kind, start):
    for name in f"x.{kind.lower()}", "x.jpg", "x":
        echo.call("float32 ?", write(name, start + bytes(40))).refused(f"is a {kind}.*convert it")


def test_path_may_have_an_equals_sign(echo):
    for folder in "date=2024", "y=1", "runs":
        Path(folder).mkdir()
    source = write("date=2024/in.csv", "1\n2\n")
    for path in "date=2024/out.csv", "y=1/out.csv", "runs/lr=0.1.csv", "./lr=0.1.csv":
        for value in path, f"y={path}":
            echo.call("float32 ?", "--input", source, "-o", value).succeeded()
            assert Path(path).read_text() == "1\n2\n"
            Path(path).unlink()
    echo.call("float32 ?", source, "-o=z=y.csv").refused(r"no output 'z'.*put \./", [WRONG_USAGE])
    echo.call("float32 ?", source, "-o=date=25/y.csv").refused("folder does not", [WRONG_USAGE])
    Path("1").mkdir()
    echo.call("float32 ?", source, "-o=y=1/y.csv").refused("a file, or NAME=FILE", [WRONG_USAGE])
