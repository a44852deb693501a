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
)
