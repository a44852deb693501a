"""The benchmark's models. Their weights are seeded, so nothing is downloaded."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import keras
import numpy as np

from harness.compare import Array

IMAGE_SIZE = 224
CLASSES = 1000
CALIBRATION_IMAGES = 8
ANY_IMAGE = (None, None, 3)
# A prime, so that an index that is off by a tile, a tap or a channel count reads another weight.
WEIGHT_PERIOD = 61

# BERT-base.
TOKENS = 128
POSITIONS = 512
VOCABULARY = 30522
WIDTH = 768
HEADS = 12
LAYERS = 12
WEIGHT_DEVIATION = 0.02
NORM_EPSILON = 1e-12

LSTM_LAYERS = 2
LSTM_STEPS = 100
LSTM_FEATURES = 80
LSTM_UNITS = 256

UNET_IMAGE_SIZE = 256
UNET_CHANNELS = (16, 32, 64, 128)
UNET_CLASSES = 2

LAPSRN_IMAGE_SIZE = 256

DrawInputs = Callable[[np.random.Generator], list[Array]]


@dataclass(frozen=True)
class Recipe:
    # The model's inputs are open in every size that the architecture allows.
    build: Callable[[np.random.Generator], keras.Model]
    draw_inputs: DrawInputs
    # Raise it with any change to the model, so that caches build it again.
    revision: int = 1


def draw_image(random: np.random.Generator, size: int = IMAGE_SIZE) -> list[Array]:
    """Patches at several scales. Plain noise would pool to the same features every time."""
    image = np.zeros((1, size, size, 3), np.float32)
    for patch in (1, 8, 32, size):
        colours = random.uniform(-0.25, 0.25, (1, size // patch, size // patch, 3))
        image += colours.repeat(patch, axis=1).repeat(patch, axis=2)
    return [image]


def draw_pixels(random: np.random.Generator) -> list[Array]:
    """From 0 to 255, for a model that rescales its input itself."""
    return [127.5 * (image + 1) for image in draw_image(random)]


def draw_luminance(random: np.random.Generator) -> list[Array]:
    return [(image[..., :1] + 1) / 2 for image in draw_image(random, LAPSRN_IMAGE_SIZE)]


def draw_frames(random: np.random.Generator) -> list[Array]:
    return [random.standard_normal((1, LSTM_STEPS, LSTM_FEATURES), np.float32)]


def draw_sentence(random: np.random.Generator) -> list[Array]:
    mask = np.arange(TOKENS)[None] < random.integers(TOKENS // 2, TOKENS)
    ids = random.integers(VOCABULARY, size=(1, TOKENS)) * mask
    return [ids.astype(np.int32), mask.astype(np.int32)]


def vary_vectors(model: keras.Model, random: np.random.Generator) -> None:
    """Biases start at 0 and scales at 1, where an engine could drop them unnoticed."""
    for weight in model.trainable_weights:
        if weight.name in ("bias", "beta", "gamma"):
            weight.assign_add(random.normal(0, 0.1, weight.shape))


def calibrate_batch_norm(model: keras.Model, images: list[Array]) -> None:
    """With the initial statistics the signal dies out, and every image gets the same logits."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(np.concatenate(images), training=True)


def image_classifier(application: Callable[..., keras.Model], draw: DrawInputs) -> Recipe:
    def build(random: np.random.Generator) -> keras.Model:
        # Keras attaches its own top, the same pooling and dense layer, only at a fixed size.
        body = application(weights=None, input_shape=ANY_IMAGE, include_top=False, pooling="avg")
        model = keras.Model(body.input, keras.layers.Dense(CLASSES)(body.output))
        vary_vectors(model, random)
        calibrate_batch_norm(model, [draw(random)[0] for _ in range(CALIBRATION_IMAGES)])
        return model

    return Recipe(build, draw)


def repeating(recipe: Recipe) -> Recipe:
    """The same network, whose weights repeat along each sum and so compress.

    Columns stay distinct, and folding a batch norm scales whole columns, which keeps the period.
    """

    def build(random: np.random.Generator) -> keras.Model:
        model = recipe.build(random)
        for weight in (weight for weight in model.weights if len(weight.shape) > 1):
            rows = weight.numpy().reshape(-1, weight.shape[-1])
            weight.assign(rows[np.arange(len(rows)) % WEIGHT_PERIOD].reshape(weight.shape))
        if any(isinstance(layer, keras.layers.BatchNormalization) for layer in model.layers):
            images = [recipe.draw_inputs(random)[0] for _ in range(CALIBRATION_IMAGES)]
            calibrate_batch_norm(model, images)
        return model

    return replace(recipe, build=build)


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
    ids = keras.Input((None,), dtype="int32")
    mask = keras.Input((None,), dtype="int32")
    words = keras.layers.Embedding(VOCABULARY, WIDTH, bert_initializer())(ids)
    positions = random.normal(0, WEIGHT_DEVIATION, (1, POSITIONS, WIDTH)).astype(np.float32)
    add_positions = keras.layers.Lambda(
        lambda x: x + keras.ops.convert_to_tensor(positions)[:, : keras.ops.shape(x)[1]],
        output_shape=lambda shape: shape,
    )
    x = normalize(add_positions(words))
    visible = keras.ops.expand_dims(mask, axis=1)
    for _ in range(LAYERS):
        x = encoder_layer(x, visible)
    model = keras.Model([ids, mask], x)
    vary_vectors(model, random)
    return model


def build_lstm(random: np.random.Generator) -> keras.Model:
    x = frames = keras.Input((None, LSTM_FEATURES))
    for _ in range(LSTM_LAYERS):
        x = keras.layers.LSTM(LSTM_UNITS, return_sequences=True)(x)
    model = keras.Model(frames, x)
    vary_vectors(model, random)
    return model


def convolve_twice(x: keras.KerasTensor, channels: int) -> keras.KerasTensor:
    for _ in range(2):
        x = keras.layers.Conv2D(
            channels, 3, padding="same", activation="relu", kernel_initializer="he_normal"
        )(x)
    return x


def build_unet(random: np.random.Generator) -> keras.Model:
    x = image = keras.Input(ANY_IMAGE)
    skips = []
    for channels in UNET_CHANNELS[:-1]:
        skips.append(convolve_twice(x, channels))
        x = keras.layers.MaxPooling2D()(skips[-1])
    x = convolve_twice(x, UNET_CHANNELS[-1])
    for skip in reversed(skips):
        x = keras.layers.Conv2DTranspose(skip.shape[-1], 2, strides=2)(x)
        x = convolve_twice(keras.layers.Concatenate()([x, skip]), skip.shape[-1])
    model = keras.Model(image, keras.layers.Conv2D(UNET_CLASSES, 1)(x))
    vary_vectors(model, random)
    return model


RECIPES = {
    "resnet50": image_classifier(keras.applications.ResNet50, draw_image),
    "mobilenet_v2": image_classifier(keras.applications.MobileNetV2, draw_image),
    "efficientnet_b0": image_classifier(keras.applications.EfficientNetB0, draw_pixels),
    "bert_base": Recipe(build_bert, draw_sentence),
    "lstm": Recipe(build_lstm, draw_frames),
    "unet": Recipe(build_unet, partial(draw_image, size=UNET_IMAGE_SIZE)),
}

# No schedule was tuned on these.
OTHER_RECIPES = {
    "densenet121": image_classifier(keras.applications.DenseNet121, draw_image),
    "efficientnet_v2_b0": image_classifier(keras.applications.EfficientNetV2B0, draw_pixels),
    "inception_v3": image_classifier(keras.applications.InceptionV3, draw_image),
    "mobilenet_v1": image_classifier(keras.applications.MobileNet, draw_image),
    "mobilenet_v3": image_classifier(keras.applications.MobileNetV3Large, draw_pixels),
    "xception": image_classifier(keras.applications.Xception, draw_image),
}

# Trained models of the corpus, with an input in place of their own where that is too small.
TRAINED: dict[str, DrawInputs | None] = {
    "lapsrn_x4": draw_luminance,
    "face_mask_ssd": None,
    "dtln": None,
}
