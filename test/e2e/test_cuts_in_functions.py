"""Cuts inside functions, which refer to an op's outputs by name while --input uses numbers."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import execute, run_artifact, tfaot
from harness.compare import assert_match
from harness.graphs import trace

SPECS = [tf.TensorSpec([3], tf.int32)]
LOW, HIGH = np.float32(2), np.float32(7)


def unsupported(x):
    codes = tf.bitcast(x[None, None, None], tf.qint32)
    return tf.raw_ops.RequantizationRangePerChannel(
        input=codes, input_min=[-8] * 3, input_max=[8] * 3, clip_value_max=6, name="range"
    )


@tf.function(input_signature=SPECS, autograph=False)
def reads_both(x):
    low, high = unsupported(x)
    return tf.multiply(high, 3, name="tripled") - tf.negative(low, name="negated")


@tf.function(input_signature=SPECS, autograph=False)
def reads_second(x):
    return unsupported(x)[1] * 3


def saved(function, folder):
    """Returns the model, and what comes before the names of the function's nodes."""
    module = tf.Module()
    module.function = function
    tf.saved_model.save(module, folder / "saved", function)
    return folder / "saved", "PartitionedCall>PartitionedCall>"


def frozen(function, folder):
    return trace(function, SPECS).save(folder / "model.pb"), "PartitionedCall>"


def cut(model, inputs):
    flags = [
        f"--input={name}={'x'.join(map(str, x.shape)) or 'scalar'}" for name, x in inputs.items()
    ]
    return tfaot(model, *flags, "--targets=x86-64-sse2", "-o", model.parent / "artifact")


def check(model, inputs, expected):
    cut(model, inputs).succeeded()
    assert_match(run_artifact(model.parent / "artifact", inputs, expected), expected)


@pytest.mark.parametrize("save", [saved, frozen])
@pytest.mark.parametrize("function", [reads_both, reads_second], ids=["both", "second"])
def test_feeding_output_0_does_not_replace_output_1(save, function, tmp_path):
    model, call = save(function, tmp_path)
    cut(model, {f"{call}range": LOW}).refused("RequantizationRange.*range:1' is still needed")


@pytest.mark.parametrize(("save", "output"), [(saved, "output_0"), (frozen, "out0")])
def test_each_output_is_fed_by_its_number(save, output, tmp_path):
    model, call = save(reads_both, tmp_path)
    inputs = {f"{call}range": LOW, f"{call}range:1": HIGH}
    check(model, inputs, {output: 3 * HIGH + LOW})


def test_output_numbers_count_the_elements_of_list_outputs(tmp_path):
    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def parse(records):
        features = {"ids": tf.io.VarLenFeature(tf.int64), "x": tf.io.FixedLenFeature([2], "float")}
        return -tf.io.parse_example(records, features)["x"]

    model, call = saved(parse, tmp_path)
    x = np.float32([[1, 2]])
    check(model, {f"{call}ParseExample/ParseExampleV2:3": x}, {"output_0": -x})


def test_unknown_op_in_a_graphdef_can_be_cut_only_at_its_consumers(tmp_path):
    graph = trace(reads_both, SPECS)
    [node] = (n for n in graph.definition.library.function[0].node_def if n.name == "range")
    node.op = "Custom"
    model, call = graph.save(tmp_path / "model.pb"), "PartitionedCall>"
    cut(model, {f"{call}range": LOW}).refused("Custom.*several outputs.*tensors after it")
    check(model, {f"{call}tripled": HIGH, f"{call}negated": LOW}, {"out0": HIGH - LOW})


def branching(x):
    def inner():
        return tf.cond(x[1] > 0, lambda: tf.square(-x), lambda: x, name="inner")

    return tf.cond(x[0] > 0, inner, lambda: x + 1, name="outer")


def test_output_inside_a_branch_needs_that_branch_taken(tmp_path):
    model = trace(branching, SPECS).save(tmp_path / "model.pb")
    name, artifact = "outer>then_branch>inner>then_branch>Square", tmp_path / "artifact"
    tfaot(model, f"--output={name}", "--targets=x86-64-sse2", "-o", artifact).succeeded()
    x = np.int32([1, 2, 3])
    assert_match(run_artifact(artifact, {"in0": x}, {name: x * x}), {name: x * x})
    for skipping in ([0, 2, 3], [1, 0, 3]):
        np.save(tmp_path / "x.npy", np.int32(skipping))
        execute(artifact, tmp_path / "x.npy").refused("Square' is in a branch that was not taken")


def test_input_inside_a_branch_replaces_only_that_tensor(tmp_path):
    model = trace(branching, SPECS).save(tmp_path / "model.pb")
    name, fed = "outer>then_branch>inner>then_branch>Neg", np.int32([4, 5, 6])
    check(model, {"in0": np.int32([1, 2, 3]), name: fed}, {"out0": fed * fed})
    check(model, {"in0": np.int32([0, 2, 3]), name: fed}, {"out0": np.int32([1, 3, 4])})
