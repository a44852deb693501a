import numpy as np
import tensorflow as tf

from harness.table import Case, table_test

MAGNITUDES = np.float32([1e-30, 1e-6, 0.01, 0.5, 0.999, 1.001, 3, 40, 88, 1e5, 1e9, 1e30])
EDGES = np.float32([0, 1, -1, 100, -100, np.inf, -np.inf, np.nan])
SIGNED = np.concatenate([MAGNITUDES, -MAGNITUDES])
FUNCTIONS = tf.tan, tf.sinh, tf.cosh, tf.asinh, tf.acosh, tf.atanh


def together(x):
    return [function(x) for function in FUNCTIONS]


test_hyperbolics = table_test(
    Case("magnitudes", together, [SIGNED]),
    Case("magnitudes_float64", together, [SIGNED.astype(np.float64)]),
    Case("edges", together, [EDGES]),
    Case("float64", together, [np.linspace(-3, 3, 25)]),
)
