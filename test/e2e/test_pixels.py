"""An image is scaled to the range that is inferred or stated, and is otherwise refused."""

import re
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras.applications.imagenet_utils import preprocess_input
from numpy.testing import assert_allclose, assert_array_equal

import tfaot as package
from harness.commands import TFAOT, WRONG_USAGE, compile_model, execute, tfaot
from harness.draw import Draw
from harness.echo import Echo, build_echo, write
from harness.graphs import Graph, trace
from harness.media import png, read_png

pytestmark = pytest.mark.usefixtures("in_own_folder")
RGB = Draw().ints(6, 6, 3, high=256, dtype=np.uint8)
RANGES = {"0..1": RGB / 255, "-1..1": RGB / 127.5 - 1, "0..255": RGB}
SSE2 = "--targets=x86-64-sse2"
PICTURE = "float32 ?x?x?x3"
layers = keras.layers

# What a model does first, and the range that this shows.
HEADS = {
    "rescaling": (layers.Rescaling(1 / 255), "0..255"),
    "centred_rescaling": (layers.Rescaling(1 / 127.5, -1), "0..255"),
    "tf": (lambda x: preprocess_input(x, mode="tf"), "0..255"),
    "torch": (lambda x: preprocess_input(x, mode="torch"), "0..255"),
    "caffe": (lambda x: preprocess_input(x, mode="caffe"), "0..255"),
    "mtcnn": (lambda x: (tf.reshape(x, [-1, 108]) - 127.5) / 128, "0..255"),
    "half": (lambda x: tf.cast(x, tf.float16) / 255, "0..255"),
    "hub": (lambda x: x * 2 - 1, "0..1"),
    "imagenet": (layers.Normalization(mean=[0.485, 0.456, 0.406], variance=[0.05] * 3), "0..1"),
    "scaled_up_for_caffe": (lambda x: preprocess_input(x * 255, mode="caffe"), "0..1"),
    "generated": (lambda x: (x + 1) / 2, "-1..1"),
    "nothing": (tf.abs, None),
    "identity": (layers.Rescaling(1.0), None),
    "other_factor": (lambda x: x / 100, None),
    "there_and_back": (lambda x: x * 255 / 255, None),
    "too_late": (lambda x: tf.square(x) / 255, None),
    "one_of_two_paths": (lambda x: x / 255 + tf.abs(x), None),
    "paths_that_disagree": (lambda x: x / 255 + (x * 2 - 1), None),
    "inverse": (lambda x: 255 / (x + 1), None),
    "blue_first": (lambda x: x - [103.939, 116.779, 123.68], None),
}
# What a model does last, and the range that this shows.
TAILS = {
    "sigmoid": (tf.sigmoid, "0..1"),
    "tanh": (lambda x: tf.tanh(x - 0.5), "-1..1"),
    "scaled_tanh": (lambda x: (tf.tanh(x - 0.5) + 1) * 127.5, "0..255"),
    "clipped": (lambda x: tf.clip_by_value(x * 300, 0, 255), "0..255"),
    "linear": (lambda x: x, None),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    def concrete(function):
        spec = tf.TensorSpec([1, 6, 6, 3], name="x")
        call = tf.function(lambda x: {"y": tf.cast(function(x), tf.float32)}, autograph=False)
        return call.get_concrete_function(spec)

    functions = {name: head for name, (head, _) in HEADS.items()}
    functions |= {name: lambda x, f=tail: f(x / 255) for name, (tail, _) in TAILS.items()}
    folder = tmp_path_factory.mktemp("pixels") / "model.saved"
    for function in functions.values():
        function(tf.zeros([1, 6, 6, 3]))
    tf.saved_model.save(tf.Module(), folder, {name: concrete(f) for name, f in functions.items()})
    return Echo(compile_model(folder, SSE2, *(f"--signature={name}" for name in functions)))


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    types = [PICTURE, "int8 ?x?x3", "uint16 ?x?x3", "int32 ?x?x3"]
    return build_echo(tmp_path_factory.mktemp("echo"), types)


def advised(done, option):
    """The flags that an error offers, by their values."""
    return {value: flag for flag, value in re.findall(rf"({option}=([-\d.]*\d))", done.stderr)}


@pytest.mark.parametrize("name", HEADS)
def test_input_range_is_inferred_from_the_graph(model, name):
    head, shown = HEADS[name]
    done = model.call(name, write("x.png", png(RGB)), "-o=y.npy")
    if shown is None:
        done.refused("does not show which range")
    else:
        done.succeeded()
        assert_allclose(
            np.load("y.npy"), head(tf.constant(RANGES[shown][None], "float32")), 0, 1e-3
        )


def test_keras_model_may_resize_and_augment_before_it_rescales(tmp_path):
    steps = layers.Resizing(8, 8), layers.RandomFlip(), layers.RandomRotation(0.1)
    steps += layers.RandomZoom(0.1), layers.CenterCrop(4, 4), layers.Rescaling(1 / 255)
    classifier = keras.Sequential([keras.Input([6, 6, 3]), *steps, layers.Conv2D(2, 3)])
    classifier.export(tmp_path / "pets.saved", verbose=False)
    artifact = compile_model(tmp_path / "pets.saved", SSE2)
    plain = np.broadcast_to(RGB[0, 0], RGB.shape)  # It looks the same however it is turned.
    execute(artifact, write("x.png", png(plain)), "-o=y.npy").succeeded()
    assert_allclose(np.load("y.npy"), classifier(np.float32(plain[None])), atol=1e-5)


def test_each_range_that_the_error_offers_works(echo):
    flags = advised(echo.call(PICTURE, write("x.png", png(RGB))).refused("range"), "--pixels")
    assert flags.keys() == RANGES.keys()
    for name, flag in flags.items():
        assert_allclose(echo.read(PICTURE, "x.png", flag)[0], RANGES[name], atol=1e-6)
    echo.call(PICTURE, "x.png", "--bgr").refused("range")
    echo.call(PICTURE, "x.png", "--pixels=0..1", "--std=2").refused("not go with", [WRONG_USAGE])


def test_mean_and_std_override_the_graph(model):
    for flag, factor in ("--pixels=0..255", 1), ("--std=1", 1), ("--std=255", 255):
        model.call("rescaling", write("x.png", png(RGB)), flag, "-o=y.npy").succeeded()
        assert_allclose(np.load("y.npy")[0], RGB / 255 / factor, rtol=1e-6)


def test_range_that_contradicts_the_graph_is_refused(model):
    model.call("rescaling", write("x.png", png(RGB)), "--pixels=0..1").refused("scales 'x' itself")
    saved = model.artifact.with_suffix(".saved")
    tfaot(saved, SSE2, "--signature=rescaling", "--pixels=0..1").refused("scales 'x' itself")


def test_integer_input_needs_a_flag_if_its_range_is_ambiguous(echo):
    assert_array_equal(echo.read("int32 ?x?x3", write("x.png", png(RGB // 2))), RGB // 2)
    echo.call("int8 ?x?x3", "x.png").refused("--mean=128")
    echo.call("uint16 ?x?x3", "x.png").refused("--pixels=0..255")
    write("deep.png", png(RGB.astype(np.uint16) * 257))
    assert_array_equal(echo.read("uint16 ?x?x3", "deep.png", "--pixels=0..255"), RGB)


@pytest.mark.parametrize("name", TAILS)
def test_output_range_is_inferred_from_the_graph(model, name):
    tail, shown = TAILS[name]
    done = model.call(name, write("x.png", png(RGB)), "-o=y.png")
    if shown is None:
        shown = "0..1"
        flag = advised(done.refused("black and white"), "--output-pixels")[shown]
        done = model.call(name, "x.png", "-o=y.png", flag)
    done.succeeded()
    black, white = map(float, shown.split(".."))
    expected = (tail(np.float32(RGB / 255)) - black) / (white - black) * 255
    assert_allclose(read_png("y.png"), expected, atol=0.51)


def test_output_far_outside_the_input_range_is_refused(model):
    write("x.png", png(RGB))
    model.call("linear", "x.png", "--pixels=0..255", "-o=y.png").refused("--output-pixels")
    model.call("inverse", "x.png", "--pixels=0..1", "-o=y.png").refused("--output-pixels")
    assert not Path("y.png").exists()


def test_range_that_is_stated_when_compiling_is_kept(tmp_path):
    def build(name, **options):
        return Echo(
            package.compile(
                tmp_path / "saved", name, emit="exe", targets=SSE2[10:], compiler=TFAOT, **options
            )
        )

    kept = build_echo(tmp_path, [PICTURE], SSE2, "--pixels=-1..1")
    assert_allclose(kept.read(PICTURE, write("x.png", png(RGB)))[0], RANGES["-1..1"], atol=1e-6)
    assert "pixels -1..1" in execute(kept.artifact, "--info").succeeded().stdout
    for flags in [], ["--pixels=0..255"]:
        kept.call(PICTURE, "x.png", *flags, "-o=y.png").succeeded()
        assert_array_equal(read_png("y.png"), RGB)

    kept = build("torch", mean=[0.4, 0.5, 0.6], std=0.25, bgr=True)
    expected = (RGB[..., ::-1] / 255 - [0.4, 0.5, 0.6]) / 0.25
    assert_allclose(kept.read(PICTURE, "x.png")[0], expected, atol=1e-6)
    with pytest.raises(package.Error, match=r"choose from 0\.\.1, -1\.\.1, 0\.\.255"):
        build("wrong", pixels="0..2")


@pytest.mark.parametrize("when", ["compiling", "running"])
def test_stated_range_applies_only_to_the_image_without_an_inferred_one(when, tmp_path):
    specs = [tf.TensorSpec(RGB.shape, dtype) for dtype in ("float32", "float32", "uint8")]
    graph = trace(lambda photo, mask, raw: [photo / 255, mask, raw], specs)
    flags = {"compiling": [], "running": []} | {when: ["--pixels=0..1"]}
    artifact = compile_model(graph.save(tmp_path / "inpaint.pb"), SSE2, *flags["compiling"])
    execute(artifact, *[write("x.png", png(RGB))] * 3, *flags["running"], "-o=y.npz").succeeded()
    with np.load("y.npz") as found:
        assert_allclose([found["out0"], found["out1"], found["out2"] / 255], [RGB / 255] * 3, 1e-6)


def test_cut_after_a_decoder_keeps_its_scaling(tmp_path):
    def decode(contents):
        return tf.io.decode_png(contents, 3)

    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph:
        contents = v1.placeholder(tf.string, [])
        resized = v1.image.resize_bilinear(tf.cast(decode(contents), tf.float32)[None], [6, 6])
        cuts = {
            "inception": (v1.image.resize_bilinear([decode(contents)], [6, 6]) - 128) * (1 / 128),
            "converted": tf.image.convert_image_dtype(decode(contents), tf.float32),
            "resized": resized,
            "standardized": tf.image.per_image_standardization(resized),
        }
        for name, cut in cuts.items():
            tf.add(tf.identity(cut, name), 0, f"{name}_out")
    saved = Graph(graph.as_graph_def(), [], []).save(tmp_path / "decoders.pb")
    flags = [f"--input={name}={'x'.join(['?'] * len(cut.shape))}" for name, cut in cuts.items()]
    artifact = compile_model(saved, SSE2, *flags, *(f"--output={name}_out" for name in cuts))

    words = artifact, "-o=y.npz", *[write("x.png", png(RGB))] * 3
    execute(*words, "x.png").refused("'standardized'.*range")
    execute(*words, "[[[[0]]]]").succeeded()
    with np.load("y.npz") as found:
        assert_allclose(found["inception_out"][0], RGB / 128 - 1, atol=1e-6)
        assert_allclose(found["converted_out"], RGB / 255, atol=1e-6)
        assert_array_equal(found["resized_out"][0], RGB)


def test_example_needs_no_flag(headline, photo, classify):
    pixels = np.uint8(np.round(photo[0] * 255))
    execute(headline, write("x.png", png(pixels)), "-o=y.npy").succeeded()
    expected = classify(np.float32(pixels[None] / 255))["probabilities"]
    assert_allclose(np.load("y.npy"), expected, atol=1e-5)


@pytest.mark.parametrize("flags", ["--std=0", "--mean=1,x", "--pixels=0..1 --mean=1"])
def test_wrong_usage_of_the_compiler(example, flags):
    tfaot(example, *flags.split()).refused(flags[:5], [WRONG_USAGE])
