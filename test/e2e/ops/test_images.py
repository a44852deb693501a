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


def volume_patches(x):
    return tf.extract_volume_patches(x, [1, 2, 1, 3, 1], [1, 1, 2, 2, 1], "SAME")


def colors(x):
    return tf.image.rgb_to_hsv(x), tf.image.hsv_to_rgb(x)


def adjusted(x, amount):
    return [
        *(raw.AdjustHue(images=x, delta=turn) for turn in (amount, -0.3)),
        *(raw.AdjustSaturation(images=x, scale=factor) for factor in (amount, 0.4)),
    ]


def outlined(x, boxes, palette):
    return [
        raw.DrawBoundingBoxes(images=x, boxes=boxes),
        raw.DrawBoundingBoxes(images=x[..., :1], boxes=boxes),
        raw.DrawBoundingBoxesV2(images=x, boxes=boxes, colors=palette),
        raw.DrawBoundingBoxesV2(images=x, boxes=boxes[:, :0], colors=palette[:0]),
    ]


def projected(x, transforms):
    given = {"images": x, "transforms": transforms, "output_shape": [6, 11]}
    return [
        raw.ImageProjectiveTransformV2(**given, interpolation="NEAREST"),
        *(
            raw.ImageProjectiveTransformV3(
                **given, fill_value=3.0, interpolation="BILINEAR", fill_mode=mode
            )
            for mode in ("CONSTANT", "REFLECT", "WRAP", "NEAREST")
        ),
    ]


def glimpses(x, offsets):
    given = {"input": x, "size": [3, 4], "uniform_noise": False, "noise": "zero"}
    return [
        raw.ExtractGlimpse(input=x, size=[2, 2], offsets=offsets / 9),
        *(
            op(**given, offsets=offsets * (1 if scaled else 6), centered=centred, normalized=scaled)
            for op in (raw.ExtractGlimpse, raw.ExtractGlimpseV2)
            for centred, scaled in ((True, False), (False, True))
        ),
    ]


# Rounding makes grey pixels and ties between channels.
PIXELS = draw.floats(5, 19, 3, low=-0.2).round(1)
CORNERS = draw.floats(2, 12, 2, low=-0.3, high=0.8)
OUTLINES = np.concatenate([CORNERS, CORNERS + draw.floats(2, 12, 2, low=-0.1, high=0.7)], 2)
TRANSFORMS = np.float32(
    [[2.31, 1.13, -14.2, -3.07, 1.71, 5.03, 0, 0], [1, 0, 0.25, 0, 1, 0, -0.25, 0]]
)


test_images = table_test(
    Case("patches", patches, [IMAGES]),
    Case("contrast", contrast, [IMAGES, np.float32(1.7)]),
    Case("no_images", lambda x: [*patches(x), contrast(x, 2.0)], [IMAGES[:0]]),
    Case("bicubic", bicubic(17, 4), [IMAGES]),
    Case("long_bicubic", bicubic(2, 1777), [draw.ints(1, 1, 1000, 1, high=256, dtype=np.uint8)]),
    Case("volume_patches", volume_patches, [draw.ints(2, 3, 4, 5, 2)]),
    Case("colors", colors, [PIXELS]),
    Case("one_color", colors, [np.float64([0.9, 0.2, 0.4])]),
    Case("adjusted", adjusted, [PIXELS, np.float32(1.6)]),
    Case("outlined", outlined, [IMAGES, OUTLINES, draw.floats(5, 4)]),
    Case("projected", projected, [IMAGES, TRANSFORMS]),
    Case("glimpses", glimpses, [IMAGES, np.float32([[-0.7, 0.4], [0.3, 0.9]])]),
)
