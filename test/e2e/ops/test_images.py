import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

IMAGES = draw.floats(2, 7, 9, 3)


def patches(x):
    return [
        tf.image.extract_patches(x, [1, 2, 3, 1], [1, 2, 1, 1], [1, 3, 2, 1], padding)
        for padding in ("SAME", "VALID")
    ]


def contrast(x, factor):
    return raw.AdjustContrastv2(images=x, contrast_factor=factor)


def bicubic(*size):
    return lambda x: [
        raw.ResizeBicubic(images=x, size=size, **options)
        for options in ({}, {"align_corners": True}, {"half_pixel_centers": True})
    ]


test_images = table_test(
    Case("patches", patches, [IMAGES]),
    Case("contrast", contrast, [IMAGES, np.float32(1.7)]),
    Case("no_images", lambda x: [*patches(x), contrast(x, 2.0)], [IMAGES[:0]]),
    Case("bicubic", bicubic(17, 4), [IMAGES]),
    Case("long_bicubic", bicubic(2, 1777), [draw.ints(1, 1, 1000, 1, high=256, dtype=np.uint8)]),
)
