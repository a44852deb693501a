"""The benchmark's models. Their weights are seeded, so nothing is downloaded."""

from collections.abc import Callable
from dataclasses import dataclass

import keras
import numpy as np

from harness.compare import Array

IMAGE_SIZE = 224
CALIBRATION_IMAGES = 8

# BERT-base.
TOKENS = 128
VOCABULARY = 30522
WIDTH = 768
HEADS = 12
LAYERS = 12
WEIGHT_DEVIATION = 0.02
NORM_EPSILON = 1e-12


@dataclass(frozen=True)
class Recipe:
    build: Callable[[np.random.Generator], keras.Model]
    draw_inputs: Callable[[np.random.Generator], list[Array]]


def draw_image(random: np.random.Generator) -> list[Array]:
    """Patches at several scales. Plain noise would pool to the same features every time."""
    image = np.zeros((1, IMAGE_SIZE, IMAGE_SIZE, 3), np.float32)
    for patch in (1, 8, 32, IMAGE_SIZE):
        colours = random.uniform(-0.25, 0.25, (1, IMAGE_SIZE // patch, IMAGE_SIZE // patch, 3))
        image += colours.repeat(patch, axis=1).repeat(patch, axis=2)
    return [image]


def draw_sentence(random: np.random.Generator) -> list[Array]:
    mask = np.arange(TOKENS)[None] < random.integers(TOKENS // 2, TOKENS)
    ids = random.integers(VOCABULARY, size=(1, TOKENS)) * mask
    return [ids.astype(np.int32), mask.astype(np.int32)]


def vary_vectors(model: keras.Model, random: np.random.Generator) -> None:
    """Biases start at 0 and scales at 1, where an engine could drop them unnoticed."""
    for weight in model.trainable_weights:
        if weight.name in ("bias", "beta", "gamma"):
            weight.assign_add(random.normal(0, 0.1, weight.shape))


def calibrate_batch_norm(model: keras.Model, random: np.random.Generator) -> None:
    """With the initial statistics the signal dies out, and every image gets the same logits."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(np.concatenate([draw_image(random)[0] for _ in range(CALIBRATION_IMAGES)]), training=True)


def image_classifier(application: Callable[..., keras.Model]) -> Recipe:
    def build(random: np.random.Generator) -> keras.Model:
        model = application(weights=None, classifier_activation=None)
        vary_vectors(model, random)
        calibrate_batch_norm(model, random)
        return model

    return Recipe(build, draw_image)


def bert_initializer() -> keras.Initializer:
    return keras.initializers.TruncatedNormal(stddev=WEIGHT_DEVIATION)


def normalize(x: keras.KerasTensor) -> keras.KerasTensor:
    return keras.layers.LayerNormalization(epsilon=NORM_EPSILON)(x)


def encoder_layer(x: keras.KerasTensor, mask: keras.KerasTensor) -> keras.KerasTensor:
    attention = keras.layers.MultiHeadAttention(
        HEADS, WIDTH // HEADS, kernel_initializer=bert_initializer()
    )
    x = normalize(x + attention(x, x, attention_mask=mask))
    hidden = keras.layers.Dense(4 * WIDTH, kernel_initializer=bert_initializer())(x)
    hidden = keras.activations.gelu(hidden, approximate=True)
    return normalize(x + keras.layers.Dense(WIDTH, kernel_initializer=bert_initializer())(hidden))


def build_bert(random: np.random.Generator) -> keras.Model:
    ids = keras.Input((TOKENS,), dtype="int32")
    mask = keras.Input((TOKENS,), dtype="int32")
    words = keras.layers.Embedding(VOCABULARY, WIDTH, bert_initializer())(ids)
    positions = random.normal(0, WEIGHT_DEVIATION, (1, TOKENS, WIDTH)).astype(np.float32)
    x = normalize(words + positions)
    visible = keras.ops.expand_dims(mask, axis=1)
    for _ in range(LAYERS):
        x = encoder_layer(x, visible)
    model = keras.Model([ids, mask], x)
    vary_vectors(model, random)
    return model


RECIPES = {
    "resnet50": image_classifier(keras.applications.ResNet50),
    "mobilenet_v2": image_classifier(keras.applications.MobileNetV2),
    "bert_base": Recipe(build_bert, draw_sentence),
}
