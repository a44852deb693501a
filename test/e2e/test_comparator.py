"""The comparator must reject wrong results, or no other test proves anything."""

import numpy as np
import pytest
import tensorflow as tf

from harness.compare import assert_match, of_whole_model
from harness.draw import Draw
from harness.graphs import control_flow_v1, trace

draw = Draw()
X = draw.floats(4, 5)


def evaluate(function, *values):
    graph = trace(function, [tf.TensorSpec(x.shape, x.dtype) for x in values])
    return graph.evaluate(graph.feed(*values))["out0"]


def accepts(expected, place, value):
    """Whether a result passes that has `value` in one place, and is otherwise equal."""
    actual = np.array(expected)
    actual[place] = value
    try:
        assert_match({"y": actual}, {"y": expected})
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("origin", [lambda y: y, np.array], ids=["graph", "plain"])
@pytest.mark.parametrize(
    ("function", "x", "wrong"),
    [
        (tf.nn.relu, np.float32([100, 1e30, np.inf]), -1e20),
        (lambda x: tf.cast(x, tf.float16), np.float32([1, 65504]), 600),
        (tf.sinh, np.float32([1e-30, 1]), 0),
    ],
    ids=["relu", "float16", "tiny"],
)
def test_large_element_does_not_widen_the_tolerance_of_others(function, x, wrong, origin):
    expected = origin(evaluate(function, x))
    assert accepts(expected, 0, expected[0])
    assert not accepts(expected, 0, wrong)


def test_moved_data_must_be_bit_equal():
    expected = evaluate(lambda x: x[::-1], np.float32([np.nan, -0.0, 3]))
    assert not accepts(expected, 0, np.nextafter(np.float32(3), np.float32(4)))
    assert not accepts(expected, 1, 0.0)
    assert not accepts(expected, 2, -np.nan)


def test_data_that_is_moved_beside_a_sum_must_be_bit_equal():
    expected = evaluate(lambda x: tf.stack([x[0], tf.reduce_sum(x, 0)]), X)
    next_up = np.nextafter(expected, np.float32(9))
    assert not accepts(expected, (0, 0), next_up[0, 0])
    assert accepts(expected, (1, 0), next_up[1, 0])


def test_elementwise_tolerance_is_relative_to_the_result():
    expected = evaluate(tf.exp, np.float32([-60, 60]))
    assert accepts(expected, 0, expected[0] * (1 + 1e-6))
    assert not accepts(expected, 0, expected[0] * (1 + 2e-5))


def in_loop(function):
    return lambda x: tf.map_fn(function, x[None])[0]


@pytest.mark.parametrize(
    "place",
    [lambda f: f, tf.function, in_loop, lambda f: control_flow_v1()(in_loop(f))],
    ids=["graph", "function", "loop", "old_loop"],
)
def test_sum_tolerance_is_relative_to_its_terms(place):
    rows = np.float32([[1, -1], [1e-9, -1e-9], [1e20, 1e20]])
    expected = evaluate(place(lambda x: tf.reduce_sum(x, 1)), rows)
    assert accepts(expected, 0, 1e-6)
    assert not accepts(expected, 0, 1e-4)
    assert not accepts(expected, 1, 1e-12)


@pytest.mark.parametrize("origin", [lambda y: y, lambda y: of_whole_model({"y": y})["y"]])
def test_nan_and_infinity_must_be_in_their_places(origin):
    expected = origin(evaluate(tf.math.log, np.float32([-1, 0, 2])))
    assert accepts(expected, 0, -expected[0])
    for place, wrong in (0, 0), (1, np.inf), (1, -3e38), (2, np.nan), (2, np.inf):
        assert not accepts(expected, place, wrong)
