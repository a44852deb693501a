"""Steps of training and decoding, which have state. Each is one `tf.function` of a SavedModel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from bench.ops.table import floats, ints
from harness.compare import Array

# Those of distilgpt2.
LAYERS, HEADS, WIDTH, VOCABULARY, CONTEXT = 6, 12, 768, 50257, 1024
DECODER_WEIGHTS = (12 * LAYERS * WIDTH + VOCABULARY) * WIDTH


@dataclass(frozen=True)
class Step:
    # Returns a list of tensors.
    function: Callable[..., Sequence[tf.Tensor]]
    inputs: Sequence[Array]
    variables: Sequence[Any] = ()


def sparse_adagrad() -> Step:
    table = tf.Variable(floats(1_000_000, 64))
    squares = tf.Variable(tf.fill(table.shape, 0.1))

    def step(rows: tf.Tensor, targets: tf.Tensor) -> list[tf.Tensor]:
        errors = tf.gather(table, rows) - targets
        tf.raw_ops.ResourceSparseApplyAdagrad(
            var=table.handle, accum=squares.handle, lr=0.01, grad=errors, indices=rows
        )
        return [tf.nn.l2_loss(errors)]

    return Step(step, [ints(4096, high=1_000_000), floats(4096, 64)], [table, squares])


def train_lstm(batch: int, length: int, width: int) -> Step:
    keras.utils.set_random_seed(0)
    layers = keras.Input((length, width)), keras.layers.LSTM(2 * width), keras.layers.Dense(1)
    model = keras.Sequential(layers)
    optimizer = keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)

    def step(x: tf.Tensor, targets: tf.Tensor) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            loss = tf.nn.l2_loss(model(x, training=True) - targets)
        optimizer.apply(tape.gradient(loss, model.trainable_variables))
        return [loss]

    inputs = floats(batch, length, width), floats(batch, 1)
    return Step(step, inputs, [v.value for v in model.variables + optimizer.variables])


def normalized(x: tf.Tensor) -> tf.Tensor:
    mean, variance = tf.nn.moments(x, -1, keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5)


# Takes a layer's number and a token's key or value for each head, and returns those of all tokens.
Remember = Callable[[int, tf.Tensor], tf.Tensor]


class Decoder:
    def __init__(self) -> None:
        def matrix(rows: int, columns: int) -> tf.Variable:
            return tf.Variable(floats(rows, columns) / np.float32(WIDTH**0.5))

        self.words = matrix(VOCABULARY, WIDTH)
        shapes = (WIDTH, 3 * WIDTH), (WIDTH, WIDTH), (WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)
        self.layers = [[matrix(*shape) for shape in shapes] for _ in range(LAYERS)]
        self.variables = [self.words, *tf.nest.flatten(self.layers)]

    def logits(self, token: tf.Tensor, remember: Remember) -> tf.Tensor:
        x = tf.gather(self.words, token)
        for number, (spread, merge, up, down) in enumerate(self.layers):
            query, key, value = tf.unstack(tf.reshape(normalized(x) @ spread, [3, HEADS, 1, -1]))
            keys, values = remember(2 * number, key), remember(2 * number + 1, value)
            shares = tf.nn.softmax(tf.matmul(query, keys, transpose_b=True) / 8)
            x += tf.reshape(shares @ values, [1, WIDTH]) @ merge
            x += tf.nn.gelu(normalized(x) @ up, approximate=True) @ down
        return tf.matmul(normalized(x), self.words, transpose_b=True)


def decode_with_inputs(cached: int) -> Step:
    """The cache goes in and comes out longer, as in Hugging Face's exports."""
    decoder = Decoder()

    def step(token: tf.Tensor, *past: tf.Tensor) -> list[tf.Tensor]:
        present = []

        def remember(number: int, fresh: tf.Tensor) -> tf.Tensor:
            present.append(tf.concat([past[number], fresh], 1))
            return present[-1]

        return [decoder.logits(token, remember), *present]

    past = [floats(HEADS, cached, WIDTH // HEADS) for _ in range(2 * LAYERS)]
    return Step(step, [ints(1, high=VOCABULARY), *past], decoder.variables)


def decode_with_variables(cached: int) -> Step:
    decoder = Decoder()
    caches = [tf.Variable(floats(HEADS, CONTEXT, WIDTH // HEADS)) for _ in range(2 * LAYERS)]

    def step(token: tf.Tensor, position: tf.Tensor) -> list[tf.Tensor]:
        def remember(number: int, fresh: tf.Tensor) -> tf.Tensor:
            places = tf.stack([tf.range(HEADS), tf.fill([HEADS], position)], 1)
            caches[number].scatter_nd_update(places, fresh[:, 0])
            return caches[number][:, : position + 1]

        return [decoder.logits(token, remember)]

    inputs = ints(1, high=VOCABULARY), np.asarray(cached, np.int32)
    return Step(step, inputs, decoder.variables + caches)


def read_weights() -> Step:
    """One product with a matrix as large as all the decoder's, which is bound by memory."""
    weights = tf.Variable(floats(DECODER_WEIGHTS // WIDTH, WIDTH))
    return Step(lambda x: [tf.matmul(x, weights, transpose_b=True)], [floats(1, WIDTH)], [weights])


STEPS: dict[str, Callable[[], Step]] = {
    "sparse Adagrad, 1M x 64": sparse_adagrad,
    "train an LSTM, 32 x 50 x 64": partial(train_lstm, 32, 50, 64),
    "train an LSTM, 64 x 100 x 128": partial(train_lstm, 64, 100, 128),
    "read the decoder's weights": read_weights,
    "decode, 32 cached in inputs": partial(decode_with_inputs, 32),
    "decode, 512 cached in inputs": partial(decode_with_inputs, 512),
    "decode, 32 cached in variables": partial(decode_with_variables, 32),
    "decode, 512 cached in variables": partial(decode_with_variables, 512),
}
