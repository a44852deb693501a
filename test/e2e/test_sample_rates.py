"""Sound is resampled to the rate that is inferred or stated, and is otherwise refused."""

import re

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

from harness.commands import compile_model, execute, tfaot
from harness.echo import Echo, build_echo, write
from harness.graphs import Graph
from harness.media import wav

pytestmark = pytest.mark.usefixtures("in_own_folder")
SSE2 = "--targets=x86-64-sse2"
SOUND = "float32 ?"


def tone(hertz, rate):
    """A fifth of a second."""
    return np.sin(2 * np.pi * hertz * np.arange(rate // 5) / rate)[:, None] / 2


def write_tone(hertz, rate, width=2):
    return write("x.wav", wav(tone(hertz, rate), width, rate))


def assert_tone(found, hertz, rate, tolerance=1e-4):
    """The filter rings where the sound starts and ends."""
    expected = tone(hertz, rate).ravel()
    assert found.size == expected.size
    middle = slice(expected.size // 10, -expected.size // 10)
    assert_allclose(found.ravel()[middle], expected[middle], atol=tolerance)


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    return build_echo(tmp_path_factory.mktemp("echo"), [SOUND, "int16 ?", "float32 3200x2"])


def test_unknown_rate_is_refused_with_advice_that_works(echo):
    done = echo.call(SOUND, write_tone(440, 44100)).refused("does not show.*44100 Hz")
    assert_tone(
        echo.read(SOUND, "x.wav", *re.findall(r"--sample-rate=\d+", done.stderr)), 440, 16000
    )


@pytest.mark.parametrize(("own", "wanted"), [(44100, 16000), (8000, 22050), (48000, 44100)])
def test_resampling_keeps_frequencies_that_both_rates_can_represent(echo, own, wanted):
    hertz = 0.44 * min(own, wanted)
    found = echo.read(SOUND, write_tone(hertz, own, width=4), f"--sample-rate={wanted}")
    assert_tone(found, hertz, wanted, tolerance=1e-5)


def test_resampling_does_not_alias(echo):
    assert_tone(echo.read(SOUND, write_tone(8050, 44100, 4), "--sample-rate=16000"), 0, 16000, 1e-5)


def test_resamples_integers_and_each_channel(echo):
    assert_tone(
        echo.read("int16 ?", write_tone(440, 44100), "--sample-rate=16000") / 2**15, 440, 16000
    )
    write("x.wav", wav(np.hstack([tone(440, 44100), tone(900, 44100)]), rate=44100))
    left, right = echo.read("float32 3200x2", "x.wav", "--sample-rate=16000").T
    assert_tone(left, 440, 16000)
    assert_tone(right, 900, 16000)


def test_inapplicable_or_extreme_rate_is_refused(echo):
    echo.call(SOUND, "1,2", "--sample-rate=8000").refused("applies to WAV")
    echo.call(SOUND, write_tone(1, 10), "--sample-rate=16000").refused("10 Hz is too low")


def test_rate_that_is_stated_when_compiling_is_kept(tmp_path):
    kept = build_echo(tmp_path, [SOUND], SSE2, "--sample-rate=16000")
    assert_tone(kept.read(SOUND, write_tone(440, 44100)), 440, 16000)
    assert "16000 Hz" in execute(kept.artifact, "--info").succeeded().stdout


def mfcc(samples, rate):
    spectrum = tf.raw_ops.AudioSpectrogram(input=samples, window_size=64, stride=640)
    return tf.raw_ops.Mfcc(spectrogram=spectrum, sample_rate=rate)


def mel(samples, rate):
    spectrum = tf.abs(tf.signal.stft(samples[:, 0], 64, 640))
    return tf.tensordot(spectrum, tf.signal.linear_to_mel_weight_matrix(4, 33, rate), 1)


FEATURES = {
    "mfcc": (lambda x: mfcc(x, 16000), 16000),
    "mel": (lambda x: mel(x, 22050), 22050),
    "mel_of_float": (lambda x: mel(x, 8000.0), 8000),
    "decimated": (lambda x: mel(x[::2], 8000), None),
}


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    def trace(function):
        call = tf.function(lambda x: {"features": function(x), "heard": x}, autograph=False)
        return call.get_concrete_function(tf.TensorSpec([None, 1], name="x"))

    folder = tmp_path_factory.mktemp("features") / "model.saved"
    tf.saved_model.save(tf.Module(), folder, {n: trace(f) for n, (f, _) in FEATURES.items()})
    return Echo(compile_model(folder, SSE2, *(f"--signature={name}" for name in FEATURES)))


@pytest.mark.parametrize("name", FEATURES)
def test_rate_is_inferred_from_the_graph(features, name):
    done = features.call(name, write_tone(440, 44100), "--output=heard=y.npy")
    if rate := FEATURES[name][1]:
        done.succeeded()
        assert_tone(np.load("y.npy"), 440, rate)
    else:
        done.refused("does not show")


def test_rate_that_contradicts_the_graph_is_refused(features):
    saved = features.artifact.with_suffix(".saved")
    tfaot(saved, SSE2, "--signature=mfcc", "--sample-rate=8000").refused("8000.*16000 Hz")
    features.call("mfcc", write_tone(440, 44100), "--sample-rate=8000").refused("8000.*16000 Hz")


def test_samples_match_the_rate_that_the_model_is_fed(tmp_path):
    with tf.Graph().as_default() as graph:
        contents = tf.compat.v1.placeholder(tf.string)
        samples, rate = tf.audio.decode_wav(contents, 1, name="wav")
        tf.identity(samples, "heard"), tf.identity(rate, "told")
    flags = "--input=wav", "--input=wav:1", "--output=heard", "--output=told"
    saved = Graph(graph.as_graph_def(), [], []).save(tmp_path / "kws.pb")
    artifact = compile_model(saved, SSE2, *flags)
    write_tone(440, 44100)
    for words, rate in {
        "x.wav x.wav": 44100,
        "x.wav 16000": 16000,
        "x.wav --sample-rate=8000": 8000,
    }.items():
        execute(artifact, *words.split(), "-o=y.npz").succeeded()
        with np.load("y.npz") as found:
            assert found["told"] == rate
            assert_tone(found["heard"], 440, rate)
    execute(artifact, "x.wav", "16000", "--sample-rate=8000").refused("8000 Hz.*16000 Hz")
    for sound in "x.wav", "[[0]]":
        execute(artifact, sound).refused("'wav:1' is missing")
