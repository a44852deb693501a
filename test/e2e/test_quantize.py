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


WEIGHTS = draw.floats(32, 32)


def calibrated(function, samples, folder):
    """Returns the model and the compiler's notes."""
    model = Model(trace(function, [tf.TensorSpec(samples[:1].shape)]), folder)
    np.save(folder / "samples.npy", samples)
    return model, model.compile("--quantize=int8", "--calibrate=samples.npy").succeeded().stderr


def test_an_input_that_is_not_finite_stays_float32(tmp_path):
    samples = np.abs(draw.floats(4, 32))
    samples[2, 5] = 0
    _, notes = calibrated(lambda x: x @ WEIGHTS + tf.math.log(x) @ WEIGHTS.T, samples, tmp_path)
    assert "and the inputs of 1; the inputs of 1 stay float32" in notes


def test_a_slice_has_a_range_of_its_own(tmp_path):
    samples = draw.floats(8, 33)
    samples[:, 0] = 1000
    model, _ = calibrated(lambda x: x[:, 1:] @ WEIGHTS, samples, tmp_path)
    assert model.error(samples[:1]) < 0.02


def test_other_readers_of_a_layers_input_get_it_unrounded(tmp_path):
    def function(x):
        gate = tf.sigmoid(10 * x)
        return gate @ WEIGHTS + tf.math.log(gate)

    model, _ = calibrated(function, samples := draw.floats(8, 32), tmp_path)
    assert model.error(samples[:1]) < 0.02


def test_a_table_of_short_records_stays_exact(tmp_path):
    anchors = draw.floats(100, 4) * np.float32([1000, 1000, 1, 1])
    model = Model(trace(lambda i: tf.gather(anchors, i), [tf.TensorSpec([3], tf.int32)]), tmp_path)
    assert "changed nothing" in model.compile("--quantize=int8-weights").succeeded().stderr
    assert model.error(np.int32([0, 7, 99])) == 0


def test_a_layer_that_reads_the_state_keeps_its_float32_input(tmp_path):
    """Later calls take the sum far beyond what calibration saw."""
    module = tf.Module()
    module.total = tf.Variable(tf.zeros([1, 32]))

    @tf.function(input_signature=[tf.TensorSpec([1, 32], name="x")])
    def step(x):
        with tf.name_scope("head"):
            return {"y": module.total.assign_add(x) @ WEIGHTS}

    tf.saved_model.save(module, str(tmp_path / "saved"), step)
    np.save(tmp_path / "samples.npy", samples := draw.floats(8, 32))
    flags = "saved", "-o", "model", "--targets=native", "--quantize=int8", "--calibrate=samples.npy"
    assert "weights of 1 layer\n" in tfaot(*flags, cwd=tmp_path).succeeded().stderr
    y = run_artifact(tmp_path / "model", {"x": samples[:1]}, ["y"], "--repeat=30")["y"]
    assert error_of(y, 30 * samples[:1] @ WEIGHTS) < 0.02
    assert "changed nothing" in tfaot(*flags, "--keep-float=head", cwd=tmp_path).succeeded().stderr


@pytest.mark.parametrize(
    ("shape", "stack", "count"),
    [
        ((1, 32), (5, 1, 32), 5),
        ((3, 32), (5, 3, 32), 5),
        ((None, 32), (5, 32), 1),
        ((3, 32), (3, 32), 1),
        ((3, 32), (7, 32), 2),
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
    np.save(tmp_path / "zeros.npy", np.zeros((4, 32), np.float32))
    causes = {
        "absent": "no file or folder",
        "empty": "no files",
        "narrow.npy": "neither a stack.*4x31.*1x32",
        "zeros.npy": "gave no layer a range",
    }
    for path, cause in causes.items():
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
