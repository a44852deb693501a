"""Writes again in TensorFlow the models that some peers cannot take as they are."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from bench import models
from bench.peers.interface import NEXT_STATE, Interface
from harness.compare import Array

DTLN_EPSILON = 1e-7
# Smaller constants are not weights, but the likes of an epsilon.
SMALLEST_WEIGHT = 64

Weights = Iterator[Array]


def weights_among(nodes: Iterable[Any]) -> Weights:
    for node in nodes:
        if node.op == "Const":
            value = tf.make_ndarray(node.attr["value"].tensor)
            if value.size >= SMALLEST_WEIGHT and value.any():
                yield value


def weights_in_order_of_use(graph: Any) -> Weights:
    nodes = {node.name: node for node in graph.node}
    for user in graph.node:
        for name in user.input if user.op != "Identity" else []:
            node = nodes.get(name)
            while node and node.op == "Identity":
                node = nodes.get(node.input[0])
            yield from weights_among([node] if node else [])


def weights_by_name(graph: Any) -> Weights:
    """Freezing leaves the nodes that enter a loop in no fixed order."""
    return weights_among(sorted(graph.node, key=lambda node: node.name))


def placeholders(interface: Interface) -> list[tf.Tensor]:
    return [tf.compat.v1.placeholder(v.dtype, v.shape, n) for n, v in interface.inputs.items()]


def lstm_step(gates: tf.Tensor, cell: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    admit, keep, update, emit = tf.split(gates, 4, 1)
    cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(update)
    return tf.sigmoid(emit) * tf.tanh(cell), cell


def lstm_layer(x: tf.Tensor, bias: Array, kernel: Array, recurrent: Array) -> tf.Tensor:
    def step(state: tuple[tf.Tensor, tf.Tensor], gates: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return lstm_step(gates + state[0] @ recurrent, state[1])

    zeros = tf.zeros([x.shape[1], models.LSTM_UNITS])
    return tf.scan(step, tf.tensordot(x, kernel, 1) + bias, (zeros, zeros))[0]


def port_lstm(interface: Interface, frozen: Any) -> Any:
    """With While for Switch and Merge, and the input's product taken out of the loop."""
    weights = weights_by_name(frozen)
    with tf.Graph().as_default() as graph:
        x = tf.transpose(placeholders(interface)[0], [1, 0, 2])
        for _ in range(models.LSTM_LAYERS):
            x = lstm_layer(x, next(weights), next(weights), next(weights))
        tf.transpose(x, [1, 0, 2], name=interface.outputs[0])
    return graph.as_graph_def()


def normalize(x: tf.Tensor, weights: Weights) -> tf.Tensor:
    centred = x - tf.reduce_mean(x, [-1], keepdims=True)
    variance = tf.reduce_mean(tf.square(centred), [-1], keepdims=True)
    return centred / tf.sqrt(variance + DTLN_EPSILON) * next(weights) + next(weights)


def estimate_mask(x: tf.Tensor, weights: Weights, state: list[tf.Tensor]) -> tf.Tensor:
    """Each LSTM takes its state from the front of the list, and puts the next at the back."""
    x = normalize(x, weights)
    for _ in range(2):
        hidden, cell = state.pop(0), state.pop(0)
        kernel = np.concatenate([next(weights), next(weights)])
        gates = tf.nn.bias_add(tf.concat([x, hidden], 1) @ kernel, next(weights))
        x, cell = lstm_step(gates, cell)
        state += [x, cell]
    return tf.sigmoid(tf.nn.bias_add(x @ next(weights), next(weights)))


def port_dtln(interface: Interface, saved_model: Path) -> Any:
    """In real arithmetic and without variables. No converter has its complex operations."""
    weights = iter([variable.numpy() for variable in tf.saved_model.load(saved_model).variables])
    with tf.Graph().as_default() as graph:
        frame, packed = placeholders(interface)
        state = tf.split(packed, packed.shape[0])
        # The transforms are products with a matrix, on the real parts and then the imaginary ones.
        forward = np.fft.rfft(np.eye(frame.shape[1]))
        bins = np.eye(forward.shape[1])
        backward = np.fft.irfft(np.concatenate([bins, 1j * bins])).astype(np.float32)
        spectrum = frame @ np.concatenate([forward.real, forward.imag], 1).astype(np.float32)

        real, imaginary = tf.split(spectrum, 2, 1)
        magnitude = tf.sqrt(real * real + imaginary * imaginary)
        mask = estimate_mask(tf.math.log(magnitude + DTLN_EPSILON), weights, state)
        encoded = tf.concat([real * mask, imaginary * mask], 1) @ backward @ next(weights)[0]
        decoded = (encoded * estimate_mask(encoded, weights, state)) @ next(weights)[0]
        tf.expand_dims(decoded, 0, name=interface.outputs[0])
        tf.concat(state, 0, name=NEXT_STATE)
    return graph.as_graph_def()
