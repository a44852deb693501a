"""`tf.print` writes what TensorFlow writes, to standard error or to the log callback."""

import numpy as np
import pytest
import tensorflow as tf

import tfaot as package
from harness.commands import compile_model, execute, input_flags, tfaot
from harness.devices import SIMULATORS
from harness.graphs import control_flow_v1, trace

SSE2 = "--targets=x86-64-sse2"
X = np.float32([[1 / 3, -0.0, 1e-20, 123456789, np.nan, 0.1, -np.inf, 7]] * 9)
SPEC = tf.TensorSpec([None, None])
STEPS = "step 0 15\nstep 3 113\nhalf way\nstep 6 897\n"


def tensors(x):
    cube = tf.reshape(x, [2, 4, -1])
    tf.print("x is", x, {"cube": cube}, tf.constant("text"), end="!\n")
    tf.print(cube, x[:0], x[:, :0], x[0, 0], summarize=1)
    tf.print(x[0], summarize=-1)
    tf.print("only text")
    return x


def types(x):
    for dtype in tf.float16, tf.bfloat16, tf.float64, tf.bool:
        tf.print(tf.cast(x[0], dtype), summarize=4)
    tf.print(tf.cast(x[0, 7] - 10, tf.int8), tf.cast(tf.shape(x) - 9, tf.uint64), tf.shape(x))
    tf.print(tf.cast(x[0, :2], tf.float64) / 3 + 0.1, tf.constant(0.1, tf.float64))
    return x


def in_a_loop_and_a_branch(x):
    total = x[0, 7]
    for step in tf.range(tf.shape(x)[1]):
        total *= 2
        if tf.equal(step % 3, 0):
            tf.print("step", step, total + 1)
        elif tf.equal(step, 4):
            tf.print("half way")
    return x


def as_in_tensorflow_1(x):
    def body(step, y):
        data = [step, "text", tf.reshape(y, [2, 2, -1]), y[0]]
        return step + 1, tf.compat.v1.Print(y, data, "at ", first_n=2, summarize=21)

    return tf.while_loop(lambda step, _: step < 5, body, [0, x])[1]


def build(function, folder, *flags):
    return compile_model(trace(function, [SPEC]).save(folder / "model.pb"), *flags)


def printed_by(artifact, *flags, env=None):
    inputs = input_flags({"in0": X}, artifact.parent)
    return execute(artifact, *inputs, *flags, env=env).succeeded().stderr


@pytest.mark.parametrize("body", [tensors, types, in_a_loop_and_a_branch, as_in_tensorflow_1])
def test_prints_what_tensorflow_prints(body, tmp_path, capfd):
    function = tf.function(body, input_signature=[SPEC])
    artifact = build(function, tmp_path, SSE2)
    capfd.readouterr()
    function(X)
    expected = capfd.readouterr().err
    assert expected
    assert printed_by(artifact) == expected


def test_prints_from_a_gpu(tmp_path):
    artifact = build(tf.function(in_a_loop_and_a_branch), tmp_path, SSE2 + ",gfx803")
    env = {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE": "gfx803"}
    assert printed_by(artifact, "--device=amd", env=env) == STEPS


def test_print_stays_in_its_branch_of_tensorflow_1(tmp_path):
    def after(text, y):
        with tf.control_dependencies([tf.print(text)]):
            return tf.identity(y)

    def function(x):
        return tf.cond(x[0, 7] > 0, lambda: after("positive", x), lambda: after("negative", x))

    with control_flow_v1():
        assert printed_by(build(function, tmp_path, SSE2)) == "positive\n"


def test_what_cannot_be_computed_shows_as_a_question_mark(tmp_path):
    def function(x):
        unfed = tf.compat.v1.placeholder(tf.float32, [])
        values = tf.timestamp(), tf.strings.as_string(x), unfed + 1, tf.complex(x, x), x[0, 7]
        with tf.control_dependencies([tf.print(*values)]):
            return x + 1

    assert printed_by(build(function, tmp_path, SSE2)) == "? ? ? ? 7\n"


def test_value_whose_op_is_refused_shows_as_a_question_mark(tmp_path):
    def function(x):
        unknown = tf.compat.v1.get_variable("v", [], use_resource=True)
        axis = tf.cast(x[0, 1], tf.int32)
        values = tf.squeeze(x[None]) + 1, tf.reduce_sum(x, axis), unknown.read_value(), x[0, 7]
        with tf.control_dependencies([tf.print(*values)]):
            return x + 1

    assert printed_by(build(function, tmp_path, SSE2, "--output=out0")) == "? ? ? 7\n"


def test_library_prints_to_standard_error_and_only_if_it_must(tmp_path, capfd):
    sizes = []
    for name, body in ("silent", tf.identity), ("printing", in_a_loop_and_a_branch):
        model = trace(tf.function(body), [SPEC]).save(tmp_path / f"{name}.pb")
        tfaot(model, SSE2, "--emit=shared", "-o", library := tmp_path / f"{name}.so").succeeded()
        sizes.append(library.stat().st_size)
    capfd.readouterr()
    package.load(library)(X)
    assert capfd.readouterr().err == STEPS
    assert sizes[1] > sizes[0] + 2000


def test_bare_metal_leaves_prints_out(tmp_path):
    model = trace(tf.function(tensors), [tf.TensorSpec(X.shape)]).save(tmp_path / "model.pb")
    flags = "--targets=cortex-m4", "--os=none", "--emit=static", "-o", tmp_path / "model.a"
    assert "prints are left out" in tfaot(model, *flags).succeeded().stderr
