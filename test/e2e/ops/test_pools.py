import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

# Below zero, so that padding with zeros would show.
IMAGES = draw.floats(2, 7, 8, 17, low=-3, high=-1)


def both(*settings):
    return lambda x: [tf.nn.max_pool2d(x, *settings), tf.nn.avg_pool2d(x, *settings)]


def volumes(x):
    return [pool(x, [2, 3, 2], [1, 2, 2], "SAME") for pool in (tf.nn.max_pool3d, tf.nn.avg_pool3d)]


def channels_moved(x):
    pooled = both([3, 2], [2, 1], "SAME")(tf.transpose(x, [0, 2, 3, 1]))
    return [tf.transpose(y, [0, 3, 1, 2]) for y in pooled]


def sizes_as_inputs(x):
    return raw.MaxPoolV2(input=x, ksize=[1, 2, 3, 1], strides=[1, 2, 1, 1], padding="SAME")


def with_positions(x):
    return [
        tf.nn.max_pool_with_argmax(x, 3, 2, "SAME"),
        tf.nn.max_pool_with_argmax(x, 2, 1, "VALID", include_batch_in_index=True),
    ]


def fractional(op, **options):
    def function(x):
        settings = {"value": x, "pooling_ratio": [1, 1.44, 2.3, 1], "deterministic": True}
        return [
            op(seed=5, seed2=7, **settings, **options),
            op(seed=3, overlapping=True, **settings, **options),
        ]

    return function


TIES = np.float32([-np.inf, -1, 2, np.nan])[draw.ints(2, 5, 6, 3, high=4)]

test_pools = table_test(
    Case("valid", both(2, 2, "VALID"), [IMAGES]),
    Case("same", both(3, 2, "SAME"), [IMAGES]),
    Case("oblong", both([4, 1], [1, 3], "SAME"), [draw.floats(1, 5, 7, 3)]),
    Case("larger_than_image", both(5, 1, "SAME"), [draw.floats(1, 2, 3, 1, dtype=np.float64)]),
    Case("whole_image", both(7, 1, "VALID"), [draw.floats(1, 7, 7, 70)]),
    Case("no_images", both(2, 2, "SAME"), [draw.floats(0, 4, 4, 3)]),
    Case(
        "explicit", lambda x: tf.nn.max_pool2d(x, 3, 2, [[0, 0], [1, 2], [2, 0], [0, 0]]), [IMAGES]
    ),
    Case("bytes", sizes_as_inputs, [draw.ints(1, 5, 5, 3, high=256, dtype=np.uint8)]),
    Case("volumes", volumes, [draw.floats(2, 3, 5, 4, 3)]),
    Case(
        "channels_first", both([3, 2], [2, 1], "SAME", "NCHW"), [IMAGES], reference=channels_moved
    ),
    Case(
        "across_channels",
        lambda x: tf.nn.max_pool2d(x, [1, 1, 1, 2], [1, 1, 1, 2], "VALID"),
        [draw.floats(1, 2, 2, 4)],
    ),
    Case("shuffled", fractional(raw.FractionalMaxPool), [draw.floats(2, 20, 13, 3, high=0)]),
    Case(
        "shifted",
        fractional(raw.FractionalAvgPool, pseudo_random=True),
        [draw.floats(1, 20, 25, 2)],
    ),
    Case("positions", with_positions, [TIES]),
    Case(
        "across_images",
        lambda x: tf.nn.max_pool2d(x, [2, 1, 1, 1], [2, 1, 1, 1], "VALID"),
        [IMAGES],
        refused_at_compile="must be 1 for the batch and the channel",
    ),
)

VOID = np.full((1, 2, 2, 2, 1), -np.inf, np.float32)

test_only_negative_infinity = table_test(
    Case("void_image", lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"), [VOID[0]]),
    Case("void_volume", lambda x: tf.nn.max_pool3d(x, 2, 2, "VALID"), [VOID]),
)
