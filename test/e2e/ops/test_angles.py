import numpy as np
import tensorflow as tf

from harness.table import Case, table_test

EDGES = np.float32([0, -0.0, 1, -1, 1e-30, 1e30, -3, 0.4, np.inf, -np.inf, np.nan])


def angles(x):
    """The quotient shows the relative error of small angles."""
    return [tf.asin(x), tf.acos(x), tf.atan(x), tf.atan2(x[:, None], x), tf.atan(x) / x]


test_angles = table_test(
    Case("ordinary", angles, [np.linspace(-1.1, 1.1, 24, dtype=np.float32)]),
    Case("edges", angles, [EDGES]),
    Case("float64", angles, [np.linspace(-1.1, 1.1, 24)]),
)
