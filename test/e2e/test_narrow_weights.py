"""Weights of 16 bits and of 8 keep their size in an artifact, and give TensorFlow's results."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from harness.commands import compile_model, run_artifact, tfaot
from harness.compare import assert_match, of_whole_model
from harness.draw import Draw
from harness.graphs import trace
from harness.table import Case, table_test

draw = Draw()
SSE2 = "--targets=x86-64-sse2"
BFLOAT16 = tf.bfloat16.as_numpy_dtype
MATRIX = draw.floats(150, 130)
FILTER = draw.floats(3, 3, 32, 48) / 8
BYTES = np.int8(MATRIX * 40)


def widened(weights, dtype=tf.float32):
    return tf.cast(tf.constant(weights), dtype)


def product_with(weights):
    return lambda x: x @ widened(weights, x.dtype)


def transposed_and_scaled(x):
    return tf.matmul(x, tf.transpose(widened(np.float16(MATRIX.T)))) * np.float32(MATRIX[0])


def convolution(x):
    return tf.nn.conv2d(x, widened(np.float16(FILTER)), 1, "SAME")


def lookup(ids):
    return tf.gather(widened(np.float16(MATRIX)), ids)


def byte_product(x):
    return tf.matmul(x, BYTES, output_type=tf.int32)


CASES = [
    Case("float16", product_with(np.float16(MATRIX)), [draw.floats(37, 150)]),
    Case("float16_one_row", product_with(np.float16(MATRIX)), [draw.floats(1, 150)]),
    Case("bfloat16", product_with(MATRIX.astype(BFLOAT16)), [draw.floats(9, 150)]),
    Case("int8", product_with(BYTES), [draw.floats(9, 150)]),
    Case("uint8_one_row", product_with(BYTES.view(np.uint8)), [draw.floats(1, 150)]),
    Case("int8_by_int8", byte_product, [BYTES.T[:20]]),
    Case("transposed_and_scaled", transposed_and_scaled, [draw.floats(5, 150)]),
    Case("convolution", convolution, [draw.floats(1, 20, 20, 32)]),
    Case("lookup", lookup, [np.int32([3, 149, 0])]),
]
test_narrow_weights = table_test(*CASES)


def weight_bytes(artifact):
    return tfaot("inspect", artifact, "--json").json()["weight_bytes"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_weights_are_not_widened(case, tmp_path):
    graph = trace(case.function, [tf.TensorSpec.from_tensor(tf.constant(case.inputs[0]))])
    stored = graph.definition.ByteSize()
    assert weight_bytes(compile_model(graph.save(tmp_path / "model.pb"), SSE2)) < 1.2 * stored


def dense_network(dtype):
    layers = [keras.layers.Dense(256, "relu", dtype=dtype) for _ in range(3)]
    return keras.Sequential([keras.Input([256], dtype=dtype), *layers])


def exported(model, folder):
    model.export(folder / "saved", verbose=False)
    tfaot(folder / "saved", SSE2, "-o", folder / "model").succeeded()
    return folder / "model"


def test_float16_model_is_half_the_size(tmp_path):
    half, single = (exported(dense_network(t), tmp_path / t) for t in ("float16", "float32"))
    assert weight_bytes(half) < 0.51 * weight_bytes(single)


def test_quantized_keras_model_keeps_its_bytes(tmp_path):
    model = dense_network("float32")
    model.quantize("int8")
    artifact = exported(model, tmp_path)
    assert weight_bytes(artifact) < 1.05 * sum(weight.numpy().nbytes for weight in model.weights)
    (name,) = tf.saved_model.load(tmp_path / "saved").signatures["serving_default"]._arg_keywords
    x = draw.floats(3, 256)
    found = run_artifact(artifact, {name: x}, ["output_0"])
    assert_match(found, of_whole_model({"output_0": model(x)}))


WORDS = draw.floats(4100, 64)


def tied(ids):
    table = tf.constant(WORDS)
    return tf.matmul(tf.gather(table, ids), table, transpose_b=True)


def tied_by_columns(ids):
    table = tf.constant(WORDS.T)
    return tf.matmul(tf.gather(table, ids, axis=1), table, transpose_a=True)


@pytest.mark.parametrize("function", [tied, tied_by_columns])
def test_table_that_is_gathered_and_multiplied_is_stored_once(function, tmp_path):
    graph = trace(function, [tf.TensorSpec([None], tf.int32)])
    artifact = compile_model(graph.save(tmp_path / "model.pb"), SSE2)
    assert weight_bytes(artifact) < 1.05 * WORDS.nbytes
    inputs = graph.feed(np.int32([0, 4099, 17, 4096]))
    assert_match(run_artifact(artifact, inputs, graph.outputs), graph.evaluate(inputs))
