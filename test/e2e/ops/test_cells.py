import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

LSTM = {"w": draw.floats(12, 28), "b": draw.floats(28)}
PEEPHOLES = {"wci": draw.floats(7), "wcf": draw.floats(7), "wco": draw.floats(7)}
GRU = {
    "w_ru": draw.floats(12, 14),
    "w_c": draw.floats(12, 7),
    "b_ru": draw.floats(14),
    "b_c": draw.floats(7),
}
STEP = [draw.floats(3, 5), draw.floats(3, 7), draw.floats(3, 7, low=-9, high=9)]


def lstm(**options):
    return lambda x, h, state: list(
        raw.LSTMBlockCell(x=x, cs_prev=state, h_prev=h, **LSTM, **PEEPHOLES, **options)
    )


def gru(x, h):
    return list(raw.GRUBlockCell(x=x, h_prev=h, **GRU))


def sequence(op, **options):
    """TensorFlow leaves the gates unwritten past the last step."""

    def function(length, x, h, state):
        results = op(
            seq_len_max=length, x=x, cs_prev=state, h_prev=h, **LSTM, **PEEPHOLES, **options
        )
        return [results.cs, results.h, *(y[:length] for y in results)]

    return function


SEQUENCE = [draw.floats(4, 3, 5), *STEP[1:]]

test_cells = table_test(
    Case("lstm", lstm(), STEP),
    Case("peepholes", lstm(use_peephole=True, forget_bias=0.25, cell_clip=-1), STEP),
    Case("gru", gru, STEP[:2]),
    Case("sequence", sequence(raw.BlockLSTM, use_peephole=True), [np.int64(4), *SEQUENCE]),
    Case("cut_short", sequence(raw.BlockLSTMV2), [np.int64(2), *SEQUENCE]),
    Case("no_batch", gru, [x[:0] for x in STEP[:2]]),
)
