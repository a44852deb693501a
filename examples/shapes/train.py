"""Trains a classifier of drawn shapes, and writes it beside this file with a photo and labels.

    tools/python examples/shapes/train.py

The model takes `photo`, float32[batch, 32, 32, 3] from 0 to 1, and gives `probabilities`,
float32[batch, 4], in the order of labels.txt. photo.npy and photo.png show a triangle.
"""

from pathlib import Path

import keras
import numpy as np
import numpy.typing as npt
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

SHAPES = ("circle", "square", "triangle", "cross")
SIZE = 32
SEED = 1
FOLDER = Path(__file__).parent


def draw_photo(shape: str, random: np.random.Generator) -> npt.NDArray[np.float32]:
    """A light shape of any size, place and colour on a dark, noisy ground."""
    radius = random.uniform(6, 12)
    centre = random.uniform(radius, SIZE - radius, size=(2, 1, 1))
    y, x = (np.mgrid[:SIZE, :SIZE] - centre) / radius
    in_square = np.maximum(abs(x), abs(y)) < 1
    inside = {
        "circle": np.hypot(x, y) < 1,
        "square": in_square,
        "triangle": in_square & (2 * abs(x) < y + 1),
        "cross": in_square & (np.minimum(abs(x), abs(y)) < 0.3),
    }[shape]
    photo = np.where(inside[..., None], random.uniform(0.5, 1, 3), random.uniform(0, 0.4, 3))
    return np.asarray(np.clip(photo + random.normal(0, 0.05, photo.shape), 0, 1), np.float32)


def draw_examples(
    count: int, random: np.random.Generator
) -> tuple[npt.NDArray[np.float32], npt.NDArray[np.int64]]:
    labels = random.integers(len(SHAPES), size=count)
    return np.stack([draw_photo(SHAPES[label], random) for label in labels]), labels


def build_model() -> keras.Model:
    model = keras.Sequential([keras.Input((SIZE, SIZE, 3))], name="shapes")
    # This also shows tfaot which range of pixels the model takes.
    model.add(keras.layers.Rescaling(2.0, offset=-1.0))
    for channels in (16, 32, 48):
        model.add(keras.layers.Conv2D(channels, 3, padding="same", use_bias=False))
        model.add(keras.layers.BatchNormalization(momentum=0.9))
        model.add(keras.layers.ReLU())
        model.add(keras.layers.MaxPooling2D())
    model.add(keras.layers.GlobalAveragePooling2D())
    model.add(keras.layers.Dense(len(SHAPES), activation="softmax"))
    return model


def freeze(model: keras.Model) -> tf.compat.v1.GraphDef:
    photo = tf.TensorSpec([None, SIZE, SIZE, 3], name="photo")
    frozen = convert_variables_to_constants_v2(tf.function(model).get_concrete_function(photo))
    graph = frozen.graph.as_graph_def()
    output = next(node for node in graph.node if node.name == frozen.outputs[0].op.name)
    output.name = "probabilities"
    return graph


def main() -> None:
    keras.utils.set_random_seed(SEED)
    tf.config.experimental.enable_op_determinism()
    random = np.random.default_rng(SEED)

    model = build_model()
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", metrics=["accuracy"])
    training, held_out = draw_examples(3000, random), draw_examples(500, random)
    model.fit(*training, validation_data=held_out, epochs=4, verbose=2)

    (FOLDER / "model.pb").write_bytes(freeze(model).SerializeToString(deterministic=True))
    (FOLDER / "labels.txt").write_text("\n".join(SHAPES) + "\n")
    photo = draw_photo("triangle", random)
    np.save(FOLDER / "photo.npy", photo[None])
    pixels = np.round(photo * 255).astype(np.uint8)
    (FOLDER / "photo.png").write_bytes(tf.io.encode_png(pixels).numpy())


if __name__ == "__main__":
    main()
