import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

IMAGES = draw.floats(2, 5, 6, 3)


def resize(size, **attributes):
    ops = raw.ResizeBilinear, raw.ResizeNearestNeighbor
    return lambda x: [op(images=x, size=size, **attributes) for op in ops]


def to_fed_height(x, height):
    return resize([height, 4])(x)


def by_area(x):
    return [
        tf.raw_ops.ResizeArea(images=x, size=size, align_corners=aligns)
        for size, aligns in (([3, 17], False), ([4, 1], True))
    ]


def filtered(*kernels, antialias=True):
    return lambda x, scale, shift: [
        tf.raw_ops.ScaleAndTranslate(
            images=x,
            size=[4, 13],
            scale=scale,
            translation=shift,
            kernel_type=kernel,
            antialias=antialias,
        )
        for kernel in kernels
    ]


def gradients(dy, x):
    ops, sizes = tf.raw_ops, tf.shape(x)[1:3]
    return [
        ops.ResizeNearestNeighborGrad(grads=dy, size=sizes, align_corners=True),
        ops.ResizeBilinearGrad(grads=dy, original_image=x, half_pixel_centers=True),
        ops.ResizeBicubicGrad(grads=dy, original_image=x),
    ]


PLACED = [draw.floats(2, 11, 6, 2), np.float32([0.37, 1.9]), np.float32([-0.4, 1.3])]


test_resize = table_test(
    Case("plain", resize([13, 4]), [IMAGES]),
    Case("corners", resize([9, 11], align_corners=True), [IMAGES]),
    Case("corners_of_one_row", resize([1, 3], align_corners=True), [IMAGES]),
    Case("centres", resize([3, 17], half_pixel_centers=True), [draw.floats(1, 7, 4, 17)]),
    Case("from_one_pixel", resize([3, 2], half_pixel_centers=True), [draw.floats(1, 1, 1, 1)]),
    Case("bytes", resize([7, 7]), [draw.ints(1, 3, 4, 3, high=256, dtype=np.uint8)]),
    Case("doubled", lambda x: resize(tf.shape(x)[1:3] * 2)(x), [IMAGES]),
    Case("fed_size", to_fed_height, [IMAGES, np.int32(8)]),
    Case("to_nothing", to_fed_height, [IMAGES, np.int32(0)], refused_at_run="size 5 to 0"),
    Case("by_area", by_area, [draw.ints(2, 11, 6, 2, high=256, dtype=np.uint8)]),
    Case("windowed", filtered("lanczos1", "lanczos3", "gaussian", "box"), PLACED),
    Case(
        "aliased",
        filtered("lanczos5", "triangle", "keyscubic", "mitchellcubic", antialias=False),
        PLACED,
    ),
    Case("gradients", gradients, [draw.floats(2, 9, 4, 3), draw.floats(2, 4, 7, 3)]),
)
