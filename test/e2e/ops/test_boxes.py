import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

BOXES = draw.floats(70, 4, low=0)
BOXES[3, 2] = BOXES[3, 0]  # It has no area.
SCORES = draw.floats(70).round(1)
IMAGES = draw.floats(2, 9, 12, 3)
# Whether the last row of a box that ends at 1 is inside depends on every rounding.
CROPS = np.float32([*draw.floats(5, 4, low=-0.2, high=1.2), *([y, y, 1, 1] for y in BOXES[:, 0])])
OWNERS = draw.ints(75, high=2)


def first_versions(boxes, scores):
    given = {"boxes": boxes, "scores": scores, "max_output_size": 30}
    return [
        raw.NonMaxSuppression(**given),
        raw.NonMaxSuppressionV2(**given, iou_threshold=0.1),
        raw.NonMaxSuppressionV3(**given, iou_threshold=0.3, score_threshold=0.5),
    ]


def padded(boxes, scores, most, overlap):
    return list(
        raw.NonMaxSuppressionV4(
            boxes=boxes,
            scores=scores,
            max_output_size=most,
            iou_threshold=overlap,
            score_threshold=0.0,
            pad_to_max_output_size=True,
        )
    )


def soft(boxes, scores, sigma):
    return list(tf.image.non_max_suppression_with_scores(boxes, scores, 60, 0.3, -0.4, sigma))


def crop(size, method="bilinear"):
    return lambda images, boxes, owners: tf.image.crop_and_resize(
        images, boxes, owners, size, method, extrapolation_value=7
    )


def by_overlaps(overlaps, scores):
    return tf.image.non_max_suppression_overlaps(overlaps, scores, 9, 0.6, -0.5)


def combined(*limits, **options):
    return lambda boxes, scores: list(
        tf.image.combined_non_max_suppression(boxes, scores, *limits, 0.2, 0.1, **options)
    )


BY_CLASS = draw.floats(2, 12, 3, 4, low=-0.2, high=1.2), draw.floats(2, 12, 3)


test_suppression = table_test(
    Case("first_versions", first_versions, [BOXES, SCORES]),
    Case("no_boxes", first_versions, [BOXES[:0], SCORES[:0]]),
    Case("padded", padded, [BOXES, SCORES, np.int32(80), np.float32(0.2)]),
    Case("soft", soft, [BOXES, draw.floats(70), np.float32(0.1)]),
    Case("hard_with_nan", soft, [BOXES, np.where(SCORES == 0.5, np.nan, SCORES), np.float32(0)]),
    Case("overlap", padded, [BOXES, SCORES, np.int32(3), np.float32(2)], refused_at_run="0 to 1"),
    Case("by_overlaps", by_overlaps, [draw.floats(20, 20), SCORES[:20]]),
    Case("combined", combined(3, 7), BY_CLASS),
    Case(
        "shared_boxes",
        combined(14, 50, pad_per_class=True, clip_boxes=False),
        [BY_CLASS[0][:, :, :1], BY_CLASS[1]],
    ),
)

test_crops = table_test(
    Case("bilinear", crop([7, 4]), [IMAGES, CROPS, OWNERS]),
    Case("nearest", crop([1, 6], "nearest"), [np.uint8(IMAGES * 99 + 99), CROPS, OWNERS]),
    Case("no_crops", crop([2, 2]), [IMAGES, CROPS[:0], OWNERS[:0]]),
    Case("no_such_image", crop([2, 2]), [IMAGES, CROPS, OWNERS + 1], refused_at_run="out of range"),
)
