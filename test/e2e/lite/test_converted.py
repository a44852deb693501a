"""Models as TensorFlow's converter writes them."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from harness.commands import compile_model, run_artifact, tfaot
from harness.compare import assert_match, of_whole_model
from harness.devices import devices_in_turn, target_flags
from harness.draw import Draw
from harness.lite import Resolver
from harness.lite_table import every_operator

draw = Draw()
Ops = tf.lite.OpsSet
layers = keras.layers


def converter_of(function, *inputs):
    specs = [tf.TensorSpec(x.shape, x.dtype, f"x{n}") for n, x in enumerate(inputs)]
    concrete = tf.function(function).get_concrete_function(*specs)
    return tf.lite.TFLiteConverter.from_concrete_functions([concrete], tf.Module())


def check_results(content, folder, feeds, expected, calls=1, signature=None):
    (file := folder / "model.tflite").write_bytes(content)
    devices = devices_in_turn(folder.name, 0)
    chosen = [f"--signature={signature}"] if signature else []
    artifact = compile_model(file, *target_flags(devices), *chosen)
    for device in devices:
        flags = device.flag, f"--repeat={calls}"
        found = run_artifact(artifact, feeds, expected, *flags, under=device.launcher())
        assert_match(found, of_whole_model(expected))


def check(content, folder, *inputs, calls=1, signature=None, resolver=Resolver.BUILTIN_REF):
    interpreter = tf.lite.Interpreter(model_content=content, experimental_op_resolver_type=resolver)
    feeds = {f"x{n}": np.asarray(x) for n, x in enumerate(inputs)}
    runner = interpreter.get_signature_runner(signature)
    expected = [runner(**feeds) for _ in range(calls)][-1]
    check_results(content, folder, feeds, expected, calls, signature)


def network():
    keras.utils.set_random_seed(1)
    x = keras.Input((20, 20, 3), batch_size=2)
    stem = layers.Conv2D(16, 3, 2, "same", activation="hard_silu")(x)
    y = layers.DepthwiseConv2D(3, padding="same", activation="relu6")(stem)
    gate = layers.Conv2D(16, 1, activation="sigmoid")(
        layers.GlobalAveragePooling2D(keepdims=True)(y)
    )
    y = layers.Add()([stem, layers.Multiply()([y, gate])])
    up = layers.Conv2DTranspose(8, 2, 2)(layers.MaxPooling2D()(y))
    y = layers.Concatenate()([up, layers.Conv2D(8, 3, padding="same", dilation_rate=2)(y)])
    y = layers.Reshape((25, 16))(layers.AveragePooling2D(2)(y))
    y = layers.LayerNormalization()(y + layers.MultiHeadAttention(2, 8)(y, y))
    logits = layers.Dense(7)(layers.Flatten()(y))
    return keras.Model(x, [logits, layers.Softmax()(logits)])


@pytest.mark.parametrize(
    "mode",
    [
        "int8",
        *(pytest.param(mode, marks=pytest.mark.slow) for mode in ("float32", "float16", "uint8")),
    ],
)
def test_network_matches_in_each_kind_of_quantization(mode, tmp_path):
    model, x = network(), draw.floats(2, 20, 20, 3)
    frozen = convert_variables_to_constants_v2(tf.function(model).get_concrete_function(x))
    converter = converter_of(lambda x0: frozen(x0), x)
    if mode != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if mode == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if mode.endswith("int8"):
        converter.representative_dataset = lambda: ([draw.floats(*x.shape)] for _ in range(4))
        converter.target_spec.supported_ops = [Ops.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.as_dtype(mode)
        x = draw.ints(*x.shape, high=256, dtype=mode)
    check(converter.convert(), tmp_path, x)


WEIGHTS = draw.floats(4, 4)


def test_loops_and_branches(tmp_path):
    def function(x, steps):
        for step in tf.range(steps):
            x = tf.tanh(x @ WEIGHTS) if step % 2 == 0 else x + 1
        return x, tf.cond(x[0, 0] > 0, lambda: x * 2, lambda: tf.nn.softmax(x))

    inputs = draw.floats(3, 4), np.int32(5)
    check(converter_of(function, *inputs).convert(), tmp_path, *inputs)


class Accumulator(tf.Module):
    def __init__(self):
        self.total = tf.Variable(draw.floats(4))

    @tf.function(input_signature=[tf.TensorSpec([None, 4], name="x0")])
    def add(self, x0):
        return {"total": self.total.assign_add(tf.reduce_sum(x0 @ WEIGHTS, 0)) + 0, "twice": 2 * x0}

    @tf.function(input_signature=[tf.TensorSpec([4], name="x0")])
    def scale(self, x0):
        return {"scaled": self.total * x0}


def test_signatures_share_variables_and_take_dynamic_shapes(tmp_path):
    module = Accumulator()
    tf.saved_model.save(module, tmp_path / "saved", {"add": module.add, "scale": module.scale})
    content = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path / "saved")).convert()
    check(content, tmp_path, draw.floats(5, 4), calls=3, signature="add")
    check(content, tmp_path, draw.floats(4), signature="scale")
    tfaot(tmp_path / "model.tflite", cwd=tmp_path).refused("several signatures.*'add', 'scale'")


def test_flex_ops_are_tensorflows(tmp_path):
    def function(x):
        return tf.math.erf(x), tf.roll(x, 1, 1), tf.linalg.inv(x)

    x = WEIGHTS + 2 * np.eye(4, dtype=np.float32)
    converter = converter_of(function, x)
    converter.target_spec.supported_ops = [Ops.TFLITE_BUILTINS, Ops.SELECT_TF_OPS]
    content = converter.convert()
    assert b"FlexErf" in content
    # The interpreter's wheel has no Flex delegate.
    expected = {f"output_{n}": y.numpy() for n, y in enumerate(function(x))}
    check_results(content, tmp_path, {"x0": x}, expected)


def test_sparse_weights(tmp_path):
    sparse = draw.floats(32, 64) * np.kron(draw.floats(8, 16) > 0.6, np.ones((4, 4), np.float32))
    x = draw.floats(2, 32)
    converter = converter_of(lambda x0: x0 @ sparse, x)
    dense = converter.convert()
    converter.optimizations = [tf.lite.Optimize.EXPERIMENTAL_SPARSITY]
    content = converter.convert()
    assert len(content) < len(dense) / 2
    check(content, tmp_path, x, resolver=Resolver.AUTO)


def test_every_operator_is_compared_with_the_interpreter():
    supported = {op[4:] for op in tfaot("ops").succeeded().stdout.split() if op.startswith("tfl.")}
    tested_otherwise = {"ASSIGN_VARIABLE", "READ_VARIABLE"}
    assert supported - {operator.kind for operator in every_operator()} == tested_otherwise | {
        "DENSIFY"
    }
