"""The benchmark's quantized models: TensorFlow Lite files, with the reference kernels' answers."""

import shutil
from functools import partial
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from bench import models
from bench.cache import SEED, cached
from bench.case import CACHE, Case
from harness.compare import Tensors
from harness.lite import interpret

# EfficientNet-Lite0's stages: kernel size, stride, expansion, channels and repeats.
LITE0_STAGES = (
    (3, 1, 1, 16, 1),
    (3, 2, 6, 24, 2),
    (5, 2, 6, 40, 2),
    (3, 2, 6, 80, 3),
    (5, 1, 6, 112, 3),
    (5, 2, 6, 192, 4),
    (3, 1, 6, 320, 1),
)


def efficientnet_lite0(input_shape: tuple[int | None, ...], **_: object) -> keras.Model:
    """Without its top, and pooled, as `models.image_classifier` asks of Keras's applications."""
    layers = keras.layers

    def unit(
        x: keras.KerasTensor, layer: keras.Layer, is_linear: bool = False
    ) -> keras.KerasTensor:
        x = layers.BatchNormalization()(layer(x))
        return x if is_linear else layers.ReLU(6)(x)

    convolution = partial(layers.Conv2D, padding="same", use_bias=False)
    image = keras.Input(input_shape)
    x = unit(image, convolution(32, 3, strides=2))
    for size, stride, expansion, channels, repeats in LITE0_STAGES:
        for repeat in range(repeats):
            y = x if expansion == 1 else unit(x, convolution(expansion * x.shape[-1], 1))
            y = unit(y, layers.DepthwiseConv2D(size, 1 if repeat else stride, "same"))
            y = unit(y, convolution(channels, 1), is_linear=True)
            x = x + y if repeat else y
    return keras.Model(image, layers.GlobalAveragePooling2D()(unit(x, convolution(1280, 1))))


CONVERTED = {
    "mobilenet_v2_int8": models.RECIPES["mobilenet_v2"],
    "efficientnet_lite0_int8": models.image_classifier(efficientnet_lite0, models.draw_image),
    "resnet50_int8": models.RECIPES["resnet50"],
}
# In the corpus: a MobileNet SSD, and MLPerf Tiny's four.
PUBLISHED = ("ssd_uint8", "tiny_kws", "tiny_vww", "tiny_ic", "tiny_ad")
NAMES = [*CONVERTED, *PUBLISHED]


def record(case: Case, inputs: Tensors) -> None:
    case.record(inputs, dict(interpret(case.model.read_bytes(), inputs)), [])


def convert(recipe: models.Recipe, case: Case) -> None:
    keras.utils.set_random_seed(SEED)
    random = np.random.default_rng(SEED)
    model = recipe.build(random)
    samples = [recipe.draw_inputs(random) for _ in range(models.CALIBRATION_IMAGES)]
    image = keras.Input(batch_shape=samples[0][0].shape)
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(image, model(image)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: samples
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    (case.folder / "model.tflite").write_bytes(converter.convert())

    (port,) = tf.lite.Interpreter(str(case.model)).get_input_details()
    scale, zero_point = port["quantization"]
    steps = np.round(recipe.draw_inputs(random)[0] / scale) + zero_point
    record(case, {port["name"]: np.clip(steps, -128, 127).astype(np.int8)})


def copy(source: Case, case: Case) -> None:
    """The corpus also asks for inner tensors, which the peers cannot give."""
    shutil.copyfile(source.model, case.folder / source.model.name)
    record(case, source.inputs())


def cached_int8_case(name: str, corpus: Path) -> Case:
    if name in CONVERTED:
        return cached(CACHE, name, partial(convert, CONVERTED[name]))
    return cached(CACHE, name, partial(copy, Case(corpus / "tflite" / name)))
