import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

LSTM = dict(w=draw.floats(12, 28), b=draw.floats(28))
PEEPHOLES = dict(wci=draw.floats(7), wcf=draw.floats(7), wco=draw.floats(7))
GRU = dict(
    w_ru=draw.floats(12, 14), w_c=draw.floats(12, 7), b_ru=draw.floats(14), b_c=draw.floats(7)
)
STEP = [draw.floats(3, 5), draw.floats(3, 7), draw.floats(3, 7, low=-9, high=9)]


def lstm(**options):
    return lambda x, h, state: list(
        raw.LSTMBlockCell(x=x, cs_prev=state, h_prev=h, **LSTM, **PEEPHOLES, **options)
    )


def gru(x, h):
    return list(raw.GRUBlockCell(x=x, h_prev=h, **GRU))


test_cells = table_test(
    Case("lstm", lstm(), STEP),
    Case("peepholes", lstm(use_peephole=True, forget_bias=0.25, cell_clip=-1), STEP),
    Case("gru", gru, STEP[:2]),
    Case("no_batch", gru, [x[:0] for x in STEP[:2]]),
)
