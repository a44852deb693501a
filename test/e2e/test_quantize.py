"""--quantize, --calibrate and --keep-float."""

import re
import runpy

import keras
import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, WRONG_USAGE, run_artifact, tfaot
from harness.devices import devices_in_turn, target_flags
from harness.draw import Draw
from harness.graphs import freeze, load, trace
from harness.lite import interpret

SHAPES = ROOT / "examples/shapes"
draw = Draw()


def error_of(actual, exact):
    return np.linalg.norm(actual - exact) / np.linalg.norm(exact)


class Model:
    def __init__(self, graph, folder):
        self.graph, self.folder = graph, folder
        self.file = graph.save(folder / "model.pb")
        self.artifact = folder / "model"

    def compile(self, *flags, targets=("--targets=native",)):
        words = *self.graph.flags(), *targets, *flags
        return tfaot(self.file, "-o", self.artifact, *words, cwd=self.folder)

    def weight_bytes(self):
        return tfaot("inspect", self.artifact, "--json").json()["weight_bytes"]

    def error(self, *values, device=None):
        inputs = self.graph.feed(*values)
        ((name, exact),) = self.graph.evaluate(inputs).items()
        run = device.run if device else run_artifact
        return error_of(run(self.artifact, inputs, [name])[name], exact)


def residual_network():
    """With padding, a shortcut, a depthwise and a transposed convolution, and a concatenation."""
    keras.utils.set_random_seed(0)
    layers = keras.layers
    image = keras.Input((12, 12, 3))
    x = layers.Conv2D(32, 3, strides=2, activation="relu")(layers.ZeroPadding2D()(image))
    y = layers.BatchNormalization(gamma_initializer="glorot_normal")(layers.Conv2D(96, 1)(x))
    y = layers.DepthwiseConv2D(3, padding="same", activation="relu6")(y)
    x = layers.Conv2D(64, 3, padding="same")(layers.Concatenate()([x, x + layers.Conv2D(32, 1)(y)]))
    x = layers.Conv2DTranspose(16, 2, strides=2)(layers.MaxPooling2D()(x))
    network = keras.Model(image, layers.Dense(40)(layers.Flatten()(x)))
    return freeze(network, [tf.TensorSpec((1, 12, 12, 3))])


def text_network():
    keras.utils.set_random_seed(0)
    words = keras.Input((6,), dtype="int32")
    x = keras.layers.LSTM(48)(keras.layers.Embedding(500, 32)(words))
    return freeze(keras.Model(words, keras.layers.Dense(16)(x)), [tf.TensorSpec((1, 6), tf.int32)])


def two_layers(first, second, shape=(1, 32)):
    def function(x):
        with tf.name_scope("body"):
            return tf.matmul(tf.matmul(x, first, name="first"), second, name="second")

    return trace(function, [tf.TensorSpec(shape)])


@pytest.mark.parametrize(
    ("mode", "share", "tolerance"),
    [("f16", 0.5, 2e-3), ("int8-weights", 0.25, 0.03), ("int8", 0.25, 0.05)],
)
@pytest.mark.parametrize(
    ("build", "samples"),
    [
        (residual_network, draw.floats(16, 12, 12, 3)),
        pytest.param(
            text_network, np.arange(96, dtype=np.int32).reshape(16, 6) * 5, marks=pytest.mark.slow
        ),
    ],
    ids=["images", "text"],
)
def test_a_quantized_model_is_small_and_close(build, samples, mode, share, tolerance, tmp_path):
    model = Model(build(), tmp_path)
    model.compile().succeeded()
    whole = model.weight_bytes()
    np.save(tmp_path / "samples.npy", samples)
    devices = devices_in_turn(mode, 0)
    flags = f"--quantize={mode}", "--calibrate=samples.npy"
    notes = model.compile(*flags, targets=target_flags(devices)).succeeded().stderr
    assert share * 0.95 < model.weight_bytes() / whole < share + 0.06
    for device in devices:
        assert 1e-5 < model.error(samples[:1], device=device) < tolerance

    reported = float(re.search(r"on 16 calibration inputs:\n.*: error ([\d.]+)%", notes)[1]) / 100
    errors = [model.error(sample[None], device=devices[0]) for sample in samples]
    assert min(errors) < reported < max(errors)


def test_the_layer_that_is_blamed_can_be_kept_in_float(tmp_path):
    """An outlier that the second layer ignores takes most of the range of its input."""
    first, second = draw.floats(32, 32), draw.floats(32, 32)
    first[:, 0] *= 100
    second[0] = 0
    model = Model(two_layers(first, second), tmp_path)
    np.save(tmp_path / "samples.npy", samples := draw.floats(20, 32))
    flags = "--quantize=int8", "--calibrate=samples.npy"
    (blamed,) = re.findall(r"\d+%  --keep-float='(.*)'", model.compile(*flags).succeeded().stderr)
    assert blamed == "body/second"
    assert model.error(samples[:1]) > 0.1
    model.compile(*flags, f"--keep-float={blamed}").succeeded()
    assert model.error(samples[:1]) < 0.02
    assert "changed nothing" in model.compile(*flags, "--keep-float=body").succeeded().stderr
    model.compile(*flags, "--keep-float=bod").refused("no layer .* 'bod'.*'body/first'")


@pytest.mark.parametrize("factor", [1e6, 1e-7])
def test_weights_beyond_float16_stay_float32(factor, tmp_path):
    model = Model(
        two_layers(draw.floats(32, 32) * np.float32(factor), draw.floats(32, 32)), tmp_path
    )
    assert "weights of 1 layer\n" in model.compile("--quantize=f16").succeeded().stderr
    assert model.error(draw.floats(1, 32)) < 2e-3


def test_an_input_that_is_not_finite_stays_float32(tmp_path):
    model = Model(two_layers(draw.floats(32, 32), draw.floats(32, 32)), tmp_path)
    samples = draw.floats(4, 32)
    samples[2, 5] = np.inf
    np.save(tmp_path / "samples.npy", samples)
    notes = model.compile("--quantize=int8", "--calibrate=samples.npy").succeeded().stderr
    assert "weights of 2 layers\n" in notes
    assert model.error(samples[:1]) < 0.02


@pytest.mark.parametrize(
    ("shape", "stack", "count"),
    [
        ((1, 32), (5, 1, 32), 5),
        ((3, 32), (5, 3, 32), 5),
        ((None, 32), (5, 32), 1),
        ((3, 32), (3, 32), 1),
    ],
)
def test_a_stack_is_cut_to_the_inputs_shape(shape, stack, count, tmp_path):
    model = Model(two_layers(draw.floats(32, 32), draw.floats(32, 32), shape), tmp_path)
    np.save(tmp_path / "samples.npy", draw.floats(*stack))
    notes = model.compile("--quantize=int8", "--calibrate=samples.npy").succeeded().stderr
    assert f"on {count} calibration input" in notes


def test_several_inputs_come_in_one_archive_and_a_library_is_calibrated_too(tmp_path):
    weights = draw.floats(32, 32)
    specs = [tf.TensorSpec((1, 32)), tf.TensorSpec((1, 1))]
    model = Model(trace(lambda x, y: (x * y) @ weights, specs), tmp_path)
    np.savez(tmp_path / "all.npz", **model.graph.feed(draw.floats(7, 32), draw.floats(7, 1)))
    flags = "--quantize=int8", "--calibrate=all.npz", "--emit=shared"
    notes = model.compile(*flags, targets=["--targets=aarch64"]).succeeded().stderr
    assert "on 7 calibration inputs" in notes
    assert "and the inputs of 1\n" in notes


def test_what_cannot_be_calibrated_is_refused(tmp_path):
    model = Model(two_layers(draw.floats(32, 32), draw.floats(32, 32)), tmp_path)
    (tmp_path / "empty").mkdir()
    np.save(tmp_path / "narrow.npy", draw.floats(4, 31))
    model.compile("--quantize=int8").refused("add --calibrate", [WRONG_USAGE])
    model.compile("--calibrate=empty").refused("go with --quantize", [WRONG_USAGE])
    model.compile("--quantize=int4").refused("choose from f16, int8-weights, int8", [WRONG_USAGE])
    for path, cause in ("absent", "no file or folder"), ("empty", "no files"), ("narrow.npy", "31"):
        model.compile("--quantize=int8", f"--calibrate={path}").refused(cause)
    assert not model.artifact.exists()


def lite_scores(calibration, photos):
    converter = tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(
        str(SHAPES / "model.pb"), ["photo"], ["probabilities"], {"photo": [1, 32, 32, 3]}
    )
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([photo[None]] for photo in calibration)
    lite = converter.convert()
    return np.concatenate([interpret(lite, {"photo": x[None]})["probabilities"] for x in photos])


def test_a_trained_classifier_is_as_faithful_as_after_tensorflow_lites_quantization(tmp_path):
    draw_examples = runpy.run_path(str(SHAPES / "train.py"))["draw_examples"]
    pixels = np.round(draw_examples(340, np.random.default_rng(0))[0] * 255).astype(np.uint8)
    for number, picture in enumerate(pixels[:40]):
        file = tmp_path / f"photos/class {number % 2}/{number}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(tf.io.encode_png(picture).numpy())
    for stray in ".DS_Store", "Thumbs.db":
        (tmp_path / "photos" / stray).write_bytes(b"\0\1")

    model = Model(load(SHAPES / "model.pb", ["photo"], ["probabilities"]), tmp_path)
    notes = model.compile("--quantize=int8", "--calibrate=photos").succeeded().stderr
    assert re.search("left out 1 of 41 inputs.*Thumbs.db", notes)
    photos = np.float32(pixels / 255)
    (exact,) = model.graph.evaluate({"photo": photos[40:]}).values()
    (ours,) = run_artifact(model.artifact, {"photo": photos[40:]}, ["probabilities"]).values()
    theirs = lite_scores(photos[:40], photos[40:])
    assert error_of(ours, exact) < error_of(theirs, exact)
    assert sum(ours.argmax(1) == exact.argmax(1)) >= sum(theirs.argmax(1) == exact.argmax(1))
