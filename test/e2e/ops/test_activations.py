import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()

# An odd size leaves a tail after the last whole vector.
ORDINARY = draw.floats(3, 37, low=-8, high=8)
EXTREME = np.array([-np.inf, -1e30, -100, -0.0, 0, 100, 1e30, np.inf, np.nan], np.float32)

test_activations = table_test(
    Case("relu", tf.nn.relu, [ORDINARY]),
    Case("relu_of_nothing", tf.nn.relu, [draw.floats(0, 3)]),
    Case("relu_of_scalar", tf.nn.relu, [np.float32(2.5)]),
    Case("relu6", tf.nn.relu6, [ORDINARY]),
    Case("leaky_relu", lambda x: tf.nn.leaky_relu(x, alpha=0.3), [ORDINARY]),
    Case("sigmoid", tf.sigmoid, [ORDINARY]),
    Case("sigmoid_saturates", tf.sigmoid, [EXTREME]),
    Case("tanh", tf.tanh, [ORDINARY]),
    Case("tanh_saturates", tf.tanh, [EXTREME]),
    Case("softmax", tf.nn.softmax, [ORDINARY]),
    Case("softmax_does_not_overflow", tf.nn.softmax, [ORDINARY + 1000]),
    Case("relu_of_extremes", lambda x: [tf.nn.relu(x), tf.nn.relu6(x)], [EXTREME]),
    Case("relu_of_integers", tf.nn.relu, [draw.ints(37, low=-9)]),
    Case("leaky_relu_steeper_than_one", lambda x: tf.nn.leaky_relu(x, alpha=2.0), [ORDINARY]),
    Case("elu_and_selu", lambda x: [tf.nn.elu(x), tf.nn.selu(x)], [ORDINARY]),
    Case("soft", lambda x: [tf.nn.softplus(x), tf.nn.softsign(x)], [ORDINARY]),
    Case("softplus_does_not_overflow", tf.nn.softplus, [ORDINARY * 100]),
    Case("softmax_of_masked", tf.nn.softmax, [np.float32([[0, -np.inf, 1], [-np.inf] * 3])]),
    Case("softmax_of_one_column", tf.nn.softmax, [draw.floats(2, 5, 1, dtype=np.float64)]),
    Case("softmax_of_nothing", tf.nn.softmax, [draw.floats(0, 5)]),
    Case("log_softmax", tf.nn.log_softmax, [draw.floats(2, 3, 70, low=-60, high=60)]),
)
