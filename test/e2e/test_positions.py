"""Arguments go by position only in the user's order or the model's, or if just one way fits."""

import collections
import ctypes

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

import tfaot
from harness.commands import TFAOT
from harness.graphs import Graph

v1 = tf.compat.v1
USER, ITEM = np.float32([[5, 7]]), np.float32([[1, 2]])
ROW = tf.TensorSpec([None, 2])
NO_ORDER = "'item', 'user' have no known order.*pass them by name"


def load(model, **options):
    output = model.with_suffix(".so")
    return tfaot.load(
        tfaot.compile(model, output, targets="x86-64-sse2", compiler=TFAOT, **options)
    )


def names(specs):
    return [spec.name for spec in specs]


def save(folder, function, *specs):
    module = tf.Module()
    module.call = tf.function(function, specs, autograph=False)
    tf.saved_model.save(module, folder / "model", module.call)
    return folder / "model"


def save_dict(folder, function, **specs):
    named = {key: tf.TensorSpec(spec.shape, spec.dtype, key) for key, spec in specs.items()}
    return save(folder, lambda inputs: function(**inputs), named)


def freeze(folder, function):
    graph = convert_variables_to_constants_v2(function).graph.as_graph_def()
    return Graph(graph, [], []).save(folder / "frozen.pb")


def test_keras_model_keeps_the_order_of_its_lists(tmp_path):
    user, item = keras.Input([2], name="user"), keras.Input([2], name="item")
    outputs = [user - item * float(n) for n in range(12)]
    keras.Model([user, item], outputs).export(tmp_path / "model", verbose=False)
    model = load(tmp_path / "model")
    assert names(model.inputs) == ["user", "item"]
    assert 'input 0 "item"' in (tmp_path / "model.h").read_text(), "the C API's indices stay"
    found = model(USER, ITEM)
    assert list(found) == names(model.outputs) == [f"output_{n}" for n in range(12)]
    np.testing.assert_array_equal(list(found.values()), [USER - ITEM * n for n in range(12)])


def test_function_keeps_the_order_of_its_arguments_and_named_results(tmp_path):
    result = collections.namedtuple("Result", "total gap")
    path = save(tmp_path, lambda user, Item: result(user + Item, user - Item), ROW, ROW)
    found = load(path)(USER, ITEM)
    assert list(found) == ["total", "gap"]
    np.testing.assert_array_equal(found["gap"], USER - ITEM)


def test_numbered_layer_names_do_not_define_an_order(tmp_path):
    path = save(tmp_path, lambda x: {"dense_2": x, "dense_1": -x}, ROW)
    assert names(load(path).outputs) == ["dense_1", "dense_2"]
    library = ctypes.CDLL(str(path.with_suffix(".so")))
    indices = [(ctypes.c_size_t(0), ctypes.c_size_t(n)) for n in range(2)]
    assert [library.model_output_position(*index) for index in indices] == [-1, -1]


def test_dict_has_no_order_until_the_user_gives_one(tmp_path):
    path = save_dict(tmp_path, lambda user, item: user - item, user=ROW, item=ROW)
    model = load(path)
    with pytest.raises(tfaot.Error, match=NO_ORDER):
        model(USER, ITEM)
    for found in model({"user": USER, "item": ITEM}), model(USER, item=ITEM):
        np.testing.assert_array_equal(found, USER - ITEM)
    np.testing.assert_array_equal(load(path, inputs=["user", "item"])(USER, ITEM), USER - ITEM)


def test_shape_for_one_input_does_not_define_an_order(tmp_path):
    path = save(tmp_path, lambda user, item: user - item, ROW, ROW)
    np.testing.assert_array_equal(load(path, inputs={"user": (1, 2)})(USER, ITEM), USER - ITEM)
    with pytest.raises(tfaot.Error, match=NO_ORDER):
        load(path, inputs={"item": (1, 2)})(USER, ITEM)


def test_types_and_shapes_decide_if_they_allow_one_assignment(tmp_path):
    def function(wide, row, count):
        return tf.reduce_sum(wide) - row * tf.cast(count, tf.float32)

    specs = {"wide": tf.TensorSpec([None, None]), "count": tf.TensorSpec([1, 2], tf.int32)}
    model = load(save_dict(tmp_path, function, row=ROW, **specs))
    wide, count = np.float32([[0.5, 1, 2]]), np.int32([[3, 4]])
    for arguments in (wide, USER, count), (count, USER, wide), (wide, USER / 2, [[6, 8]]):
        np.testing.assert_array_equal(model(*arguments), 3.5 - USER * count)
    for arguments in (USER, ITEM, count), (wide, USER), (wide, [[1, 2]], [[3, 4]]):
        with pytest.raises(tfaot.Error, match="'count', 'row', 'wide' have no known order"):
            model(*arguments)


def test_graph_orders_inputs_by_placeholder_but_its_signature_does_not(tmp_path):
    with tf.Graph().as_default() as graph, v1.Session() as session:
        user, item = (v1.placeholder(tf.float32, [None, 2], name) for name in ("user", "item"))
        v1.saved_model.simple_save(
            session, str(tmp_path / "model"), {"user": user, "item": item}, {"y": user - item}
        )
    with pytest.raises(tfaot.Error, match=NO_ORDER):
        load(tmp_path / "model")(USER, ITEM)
    frozen = Graph(graph.as_graph_def(), [], []).save(tmp_path / "frozen.pb")
    np.testing.assert_array_equal(load(frozen)(USER, ITEM), USER - ITEM)


def test_frozen_function_keeps_its_order_and_a_frozen_signature_has_none(tmp_path):
    path = save(tmp_path, lambda user, item: [user - item * n for n in range(12)], ROW, ROW)
    saved = tf.saved_model.load(path)
    found = load(freeze(tmp_path, saved.call.get_concrete_function()))(USER, ITEM)
    np.testing.assert_array_equal(list(found.values()), [USER - ITEM * n for n in range(12)])
    with pytest.raises(tfaot.Error, match=NO_ORDER):
        load(freeze(tmp_path, saved.signatures["serving_default"]))(USER, ITEM)
