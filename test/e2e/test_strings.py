"""A model that needs strings is refused, with flags that do make it compile."""

import re
import shlex

import numpy as np
import tensorflow as tf

from harness.commands import run_artifact, tfaot
from harness.compare import assert_match
from harness.graphs import control_flow_v1, trace

TEXTS = tf.TensorSpec([None], tf.string)


def advised(model, ops):
    """The flags that the refusal prints."""
    outcome = tfaot(model, "-o", model.parent / "artifact")
    outcome.refused(f"strings.*{ops}")
    return shlex.split(" ".join(re.findall(r"^  (--.*)", outcome.stderr, re.MULTILINE)))


def check(model, flags, value, expected):
    artifact = model.parent / "artifact"
    tfaot(model, *flags, "-o", artifact).succeeded()
    name = flags[flags.index("--input") + 1].split("=")[0]
    assert_match(run_artifact(artifact, {name: value}, expected), expected)


def test_suggested_flags_cut_after_parse_example(tmp_path):
    def network(records):
        features = {
            "words": tf.io.VarLenFeature(tf.string),
            "x": tf.io.FixedLenFeature([2], "float"),
        }
        score = tf.io.parse_example(records, features)["x"] * 2
        return score, tf.as_string(score)

    model = trace(network, [TEXTS]).save(tmp_path / "model.pb")
    flags = advised(model, "AsString.*ParseExample")
    assert flags == ["--output", "out0", "--input", "ParseExample/ParseExampleV2:3"]
    x = np.array([[1, 2], [3, 4]], np.float32)
    check(model, flags, x, {"out0": x * 2})


def test_suggested_cut_is_after_a_loop_that_decodes(tmp_path):
    @control_flow_v1()
    def network(files):
        return tf.map_fn(tf.io.decode_png, files, fn_output_signature=tf.uint8) + 1

    model = trace(network, [TEXTS]).save(tmp_path / "model.pb")
    flag, name = advised(model, "DecodePng")
    assert name.endswith("TensorArrayGatherV3")
    image = np.arange(12, dtype=np.uint8).reshape(1, 2, 2, 3)
    check(model, [flag, f"{name}=1x2x2x3"], image, {"out0": image + 1})


def test_suggested_cut_may_be_inside_a_function(tmp_path):
    module = tf.Module()
    module.ids = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1]), 0)
    module.rows = tf.Variable([[1.0, 2.0], [3.0, 4.0]])

    @tf.function(input_signature=[TEXTS], autograph=False)
    def embed(words):
        return {"y": tf.gather(module.rows, module.ids.lookup(tf.strings.lower(words)))}

    model = tmp_path / "saved"
    tf.saved_model.save(module, model, embed)
    flag, name = advised(model, "LookupTableFindV2.*StringLower")
    ids = np.array([1, 0, 1], np.int32)
    check(model, [flag, f"{name}=?"], ids, {"y": module.rows.numpy()[ids]})


def test_messages_need_no_strings(tmp_path):
    def network(x):
        message = tf.strings.join(["found ", tf.as_string(x[0])])
        with tf.control_dependencies([tf.Assert(x[0] > 0, [message]), tf.print(message, x)]):
            return -x

    model = trace(network, [tf.TensorSpec([2])]).save(tmp_path / "model.pb")
    x = np.array([1, 2], np.float32)
    check(model, ["--input", "in0"], x, {"out0": -x})
