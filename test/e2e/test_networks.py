"""Whole networks. Each is compiled once, with no flag about its shapes, and run at several."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from harness.commands import compile_model
from harness.compare import assert_match
from harness.devices import most_devices, target_flags
from harness.draw import Draw
from harness.graphs import control_flow_v1, freeze, trace


def freeze_keras(inputs, output, draw):
    """Draws every weight, since a bias of 0 or a variance of 1 would hide a mistake."""
    model = keras.Model(inputs, output)
    for weight in model.weights:
        if weight.name in ("gamma", "moving_variance"):
            weight.assign(draw.floats(*weight.shape, low=0.5, high=1.5))
        else:
            weight.assign(draw.floats(*weight.shape, low=-0.3, high=0.3))
    specs = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in model.inputs]
    return freeze(lambda *values: model(values if len(values) > 1 else values[0]), specs)


def shapeless_upscaler(draw):
    def network(image):
        x = tf.nn.conv2d(image, draw.floats(5, 5, 3, 8) / 4, strides=1, padding="SAME")
        x = tf.nn.relu(tf.nn.bias_add(x, draw.floats(8)))
        x = tf.nn.conv2d(x, draw.floats(3, 3, 8, 12) / 4, strides=1, padding="SAME")
        return tf.tanh(tf.nn.depth_to_space(x, 2))

    sizes = [(1, 8, 8), (2, 13, 5), (1, 31, 50)]
    return trace(network, [tf.TensorSpec(None)]), [[draw.floats(*size, 3)] for size in sizes]


def keras_cnn(draw):
    image = keras.Input((None, None, 3))
    x = layers.Conv2D(16, 3, strides=2, padding="same")(image)
    x = layers.ReLU(6)(layers.BatchNormalization()(x))
    branch = layers.DepthwiseConv2D(3, activation="relu")(layers.ZeroPadding2D(1)(x))
    x = layers.MaxPooling2D()(x + layers.Conv2D(16, 1)(branch))
    x = layers.Concatenate()([x, layers.AveragePooling2D(3, strides=1, padding="same")(x)])
    logits = layers.Dense(10)(layers.GlobalAveragePooling2D()(x))
    sizes = [(1, 32, 32), (3, 17, 22)]
    return freeze_keras(image, logits, draw), [[draw.floats(*size, 3)] for size in sizes]


def keras_mlp(draw):
    features = keras.Input((7, 5))
    x = layers.Dense(64, activation="relu")(layers.Flatten()(features))
    x = layers.Dense(33, activation="sigmoid")(layers.BatchNormalization()(x))
    chances = layers.Dense(10, activation="softmax")(x)
    return freeze_keras(features, chances, draw), [[draw.floats(n, 7, 5)] for n in (1, 19, 0)]


def keras_transformer(draw):
    vocabulary, width = 50, 24
    ids, mask = keras.Input((None,), dtype="int32"), keras.Input((None,), dtype="bool")
    x = layers.Embedding(vocabulary, width)(ids)
    for _ in range(2):
        attention = layers.MultiHeadAttention(num_heads=3, key_dim=8)
        attended = attention(x, x, attention_mask=keras.ops.expand_dims(mask, 1))
        x = layers.LayerNormalization()(x + attended)
        hidden = keras.activations.gelu(layers.Dense(4 * width)(x), approximate=True)
        x = layers.LayerNormalization()(x + layers.Dense(width)(hidden))

    def sentences(batch, length):
        lengths = draw.ints(batch, 1, low=1, high=length + 1)
        return [draw.ints(batch, length, high=vocabulary), np.arange(length) < lengths]

    return freeze_keras([ids, mask], x, draw), [sentences(1, 1), sentences(1, 16), sentences(3, 21)]


def tf1_recurrent_loop(draw):
    recurrence, projection = draw.floats(6, 6) / 2, draw.floats(4, 6)

    @control_flow_v1()
    def network(sequence):
        steps = tf.shape(sequence)[0]
        inputs = tf.TensorArray(tf.float32, steps).unstack(sequence)

        def step(time, state, states):
            state = tf.tanh(tf.matmul(state, recurrence) + tf.matmul(inputs.read(time), projection))
            return time + 1, state, states.write(time, state)

        start = 0, tf.zeros([tf.shape(sequence)[1], 6]), tf.TensorArray(tf.float32, steps)
        _, last, states = tf.while_loop(lambda time, *_: time < steps, step, start)
        return last, states.stack()

    graph = trace(network, [tf.TensorSpec([None, None, 4])])
    assert {"Enter", "Merge", "TensorArrayWriteV3"} <= {node.op for node in graph.definition.node}
    return graph, [[draw.floats(steps, batch, 4)] for steps, batch in [(1, 1), (9, 3), (40, 2)]]


def word_frequencies(draw):
    def network(words):
        distinct, index, counts = tf.unique_with_counts(words)
        shares = tf.cast(counts, tf.float32) / tf.cast(tf.size(words), tf.float32)
        return distinct, index, tf.gather(shares, index)

    texts = [draw.ints(0), np.full(7, -3, np.int32), draw.ints(1000, low=-200, high=200)]
    return trace(network, [tf.TensorSpec([None], tf.int32)]), [[text] for text in texts]


NETWORKS = [
    shapeless_upscaler,
    keras_cnn,
    keras_mlp,
    keras_transformer,
    tf1_recurrent_loop,
    word_frequencies,
]


@pytest.mark.parametrize("network", NETWORKS)
def test_one_artifact_matches_tensorflow_at_every_size(network, tmp_path):
    graph, samples = network(Draw())
    devices = most_devices(NETWORKS.index(network))
    artifact = compile_model(graph.save(tmp_path / "model.pb"), *target_flags(devices))
    for values in samples:
        inputs = graph.feed(*values)
        expected = graph.evaluate(inputs)
        for device in devices:
            print(device.name)
            assert_match(device.run(artifact, inputs, expected), expected)
