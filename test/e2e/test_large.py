"""Tensors and weights beyond 2 GiB, whose offsets need more than 32 bits."""

import shutil

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import compile_model, run_artifact, tfaot
from harness.compare import assert_match, of_whole_model
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
NATIVE = "--targets=native"
pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("size", [47_000, None], ids=["static", "dynamic"])
def test_tensor_with_more_than_2_to_the_31_elements(size, folder):
    def scan(rows, columns):
        table = tf.cumsum(rows[:, None] + columns, 1)
        return table[-1], tf.reduce_max(table + table[::-1], 1)

    graph = trace(scan, [tf.TensorSpec([size], tf.int8)] * 2)
    rows = (np.arange(47_000) % 3 * 2).astype(np.int8)
    columns = np.zeros_like(rows)
    lines = np.cumsum(rows[:3, None] + columns, 1, np.int8)
    which = rows // 2
    peaks = (lines[:, None] + lines).max(2)
    expected = {"out0": lines[which[-1]], "out1": peaks[which, which[::-1]]}
    artifact = compile_model(graph.save(folder / "model.pb"), NATIVE)
    assert_match(run_artifact(artifact, graph.feed(rows, columns), expected), expected)


def test_convolution_of_a_large_image(folder):
    weights = draw.floats(3, 3, 16, 16)

    def convolve(rows, columns):
        y = tf.nn.conv2d(tf.tanh(rows + columns), weights, 1, "SAME")
        return tf.reduce_max(y * y[:, ::-1], 2)

    # The rows repeat, so a strip of the picture tells all of the result.
    strip, columns = draw.floats(1, 4, 1, 16), draw.floats(1, 1, 6000, 16)
    short = convolve(np.tile(strip, (1, 3, 1, 1)), columns).numpy()
    expected = np.concatenate([short[:, :4], *[short[:, 4:8]] * 1498, short[:, 8:]], 1)
    graph = trace(convolve, [tf.TensorSpec([1, None, 1, 16]), tf.TensorSpec(columns.shape)])
    artifact = compile_model(graph.save(folder / "model.pb"), NATIVE)
    inputs = graph.feed(np.tile(strip, (1, 1500, 1, 1)), columns)
    assert_match(run_artifact(artifact, inputs, ["out0"]), of_whole_model({"out0": expected}))


def test_weights_larger_than_2_gib(folder):
    module = tf.Module()
    module.table = tf.Variable(draw.floats(540_000, 1) * tf.constant(draw.floats(1024)))
    module.dense = tf.Variable(draw.floats(1024, 32))

    def call(ids):
        rows = tf.gather(module.table, ids)
        return {"y": rows @ module.dense}

    ids = np.array([0, 524_287, 524_288, 539_999], np.int32)
    signature = tf.function(call).get_concrete_function(tf.TensorSpec([None], tf.int32, "ids"))
    tf.saved_model.save(module, folder / "saved", signature)
    expected = of_whole_model(call(ids))
    tfaot(folder / "saved", NATIVE, "-o", folder / "model").succeeded()
    assert (folder / "model").stat().st_size > 2**31
    assert_match(run_artifact(folder / "model", {"ids": ids}, expected), expected)
    tfaot(folder / "saved", "--targets=armv7", cwd=folder).refused("MiB|2 GiB")
