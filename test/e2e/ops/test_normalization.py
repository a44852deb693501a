import tensorflow as tf

from harness.draw import Draw
from harness.graphs import allow_old_ops
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def batch_norm(op, outputs=1, **attributes):
    def function(x, scale, offset, mean, variance):
        results = op(x=x, scale=scale, offset=offset, mean=mean, variance=variance, **attributes)
        return list(results[:outputs])

    return function


def operands(*shape, axis=-1):
    channels = shape[axis]
    return [draw.floats(*shape), *draw.floats(3, channels), draw.floats(channels, low=0.1)]


def first_ops(x, gamma, beta, m, v):
    allow_old_ops()
    inputs = {"t": raw.BiasAddV1(value=x, bias=m), "m": m, "v": v, "beta": beta, "gamma": gamma}
    return [
        raw.BatchNormWithGlobalNormalization(
            **inputs, variance_epsilon=0.01, scale_after_normalization=scales
        )
        for scales in (False, True)
    ]


test_normalization = table_test(
    Case("inference", batch_norm(raw.FusedBatchNorm, is_training=False), operands(2, 3, 4, 17)),
    Case(
        "channels_first",
        batch_norm(raw.FusedBatchNormV2, 3, is_training=False, data_format="NCHW", epsilon=0.1),
        operands(2, 3, 4, 5, axis=1),
    ),
    Case(
        "volumes",
        batch_norm(raw.FusedBatchNormV3, is_training=False, data_format="NDHWC"),
        operands(1, 2, 3, 4, 3),
    ),
    Case("training", batch_norm(raw.FusedBatchNormV3, 5), operands(2, 3, 4, 17)),
    Case("training_on_one_pixel", batch_norm(raw.FusedBatchNormV3, 3), operands(1, 1, 1, 3)),
    Case(
        "moving_average",
        batch_norm(raw.FusedBatchNormV3, 3, exponential_avg_factor=0.25, data_format="NCHW"),
        operands(2, 3, 4, 5, axis=1),
    ),
    Case("first_ops", first_ops, operands(2, 3, 2, 5)),
    Case("lrn", tf.nn.lrn, [draw.floats(2, 3, 2, 17)]),
    Case("lrn_of_alexnet", lambda x: tf.nn.lrn(x, 2, 2.0, 0.3, 0.75), [draw.floats(1, 2, 2, 70)]),
    Case("lrn_wider_than_input", lambda x: tf.nn.lrn(x, 9, beta=1.0), [draw.floats(1, 2, 2, 3)]),
)
