import numpy as np
from flatbuffers import flexbuffers

from harness.lite import constant, fed, options, result
from harness.lite_table import DrawQuantized, Operator, operator_test

draw = DrawQuantized(5)
FLOAT, INT = result("float32"), result("int32")
BOXES = 60
ANCHORS = np.float32(
    np.hstack([draw.random.uniform(0, 1, (BOXES, 2)), draw.random.uniform(0.2, 0.5, (BOXES, 2))])
)


def postprocess(name, dtype, background=1, **settings):
    scores = draw.random.permutation(240).reshape(1, BOXES, 4)
    inputs = [draw.fed(dtype, 1, BOXES, 4), fed(np.float32(scores / 256)), constant(ANCHORS)]
    if dtype == "uint8":
        inputs[1:] = fed(np.uint8(scores), 1 / 256), constant(np.uint8(ANCHORS * 255), 1 / 255)
    defaults = {
        "max_detections": 8,
        "max_classes_per_detection": 1,
        "num_classes": 4 - background,
        "nms_score_threshold": 0.0,
        "nms_iou_threshold": 0.3,
        "y_scale": 10.0,
        "x_scale": 8.0,
        "h_scale": 5.0,
        "w_scale": 4,
    }
    table = flexbuffers.Dumps(defaults | settings)
    return Operator(
        name, "TFLite_Detection_PostProcess", inputs, [FLOAT] * 4, table, only_static=True
    )


CORNERS = fed(np.hstack([ANCHORS[:, :2], ANCHORS[:, :2] + ANCHORS[:, 2:]]))
SCORES = fed(np.float32(draw.random.uniform(0, 1, BOXES)))

test_detection = operator_test(
    postprocess("fast", "float32"),
    postprocess("fast_bytes", "uint8", background=0, max_classes_per_detection=2),
    postprocess("regular", "float32", use_regular_nms=True, detections_per_class=3),
    postprocess(
        "regular_threshold", "uint8", background=0, use_regular_nms=1, nms_score_threshold=237 / 256
    ),
    Operator("hard", "NON_MAX_SUPPRESSION_V4", [CORNERS, SCORES, 40, 0.2, 0.3], [INT, INT]),
    Operator(
        "soft", "NON_MAX_SUPPRESSION_V5", [CORNERS, SCORES, 9, 1.0, 0.3, 0.5], [INT, FLOAT, INT]
    ),
)

POWER = np.abs(draw.floats(1, 3, 129))
MFCC = {
    "upper_frequency_limit": 4000,
    "lower_frequency_limit": 20,
    "filterbank_channel_count": 20,
    "dct_coefficient_count": 13,
}

test_signals = operator_test(
    Operator(
        "spectrogram",
        "AudioSpectrogram",
        [fed(draw.floats(400, 1))],
        [FLOAT],
        flexbuffers.Dumps({"window_size": 100, "stride": 60, "magnitude_squared": True}),
    ),
    Operator(
        "mfcc", "Mfcc", [fed(POWER), [16000]], [FLOAT], flexbuffers.Dumps(MFCC), only_static=True
    ),
    Operator("spectrum", "RFFT2D", [fed(draw.floats(2, 5, 9)), [4, 16]], [result("complex64")]),
)

SEEDS = options("Random", seed=7, seed2=11)

test_random = operator_test(
    Operator("uniform", "RANDOM_UNIFORM", [[3, 5]], [FLOAT], SEEDS),
    Operator("normal", "RANDOM_STANDARD_NORMAL", [[3, 5]], [FLOAT], SEEDS),
    Operator("multinomial", "MULTINOMIAL", [fed(draw.floats(2, 5)), 9], [result("int64")], SEEDS),
)
