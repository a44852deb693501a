"""A run does what was fetched and no more."""

import ctypes
import itertools
import sys

import numpy as np
import pytest
import tensorflow as tf

import tfaot
from differential.program import draw_program
from differential.trials import is_valid
from harness.commands import ROOT, TFAOT, execute
from harness.compare import assert_match
from harness.devices import SIMULATORS
from harness.draw import Draw
from harness.graphs import control_flow_v1, merge, trace
from harness.library import MISUSE, OK, Session, Tensor, describe

v1 = tf.compat.v1
draw = Draw()
TABLE = draw.floats(5, 3)


def build(model, **options):
    options = {"targets": "x86-64-sse2", **options}
    return tfaot.compile(model, model.with_suffix(".so"), compiler=TFAOT, **options)


def build_graph(graph, folder, **options):
    path = graph.save(folder / "model.pb")
    return build(path, inputs=graph.inputs, outputs=graph.outputs, **options)


def build_checkpoint(session, folder, **options):
    session.run(v1.global_variables_initializer())
    v1.train.Saver().save(session, str(folder / "net"))
    return build(folder / "net.meta", **options)


def test_fetching_the_loss_does_not_train(tmp_path):
    with tf.Graph().as_default(), v1.Session() as session:
        loss = tf.square(v1.Variable(4.0), "loss")
        train = v1.train.GradientDescentOptimizer(0.25).minimize(loss, name="train")
        model = tfaot.load(build_checkpoint(session, tmp_path, outputs=["train", "loss"]))
    assert model.operations == ("train",)
    assert 'operation 0 "train"' in (tmp_path / "net.h").read_text()
    assert [model.run("loss:0") for _ in range(3)] == [16, 16, 16]
    assert model.run("train") is None
    assert model.run({"step": train, "loss": [loss]}) == {"step": None, "loss": [4]}
    assert [model.run(loss) for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("use_resource", [False, True], ids=["references", "resources"])
def test_any_subset_changes_variables_as_tensorflow_does(use_resource, tmp_path):
    """Two optimizers share a layer, as those of a GAN do."""
    with tf.Graph().as_default(), v1.Session() as session:
        x, y = (v1.placeholder(tf.float32, [None, 3], name) for name in "xy")
        shared, own = (v1.Variable(draw.floats(3, 3), use_resource=use_resource) for _ in range(2))
        hidden = tf.tanh(x @ shared, "hidden")
        loss = tf.reduce_mean(tf.square(hidden @ own - y), name="loss")
        steps = v1.Variable(0, use_resource=use_resource)
        # TensorFlow may otherwise update a variable before another fetch has read it.
        with tf.control_dependencies([loss]):
            v1.train.AdamOptimizer(0.1).minimize(loss, var_list=[own], name="fit")
        with tf.control_dependencies([hidden]):
            tf.group(shared.assign(shared * 0.9), name="shrink")
        tf.identity(steps.assign_add(1), "count")
        names = ["fit", "shrink", "hidden:0", "loss:0", "count:0"]
        model = tfaot.load(build_checkpoint(session, tmp_path, outputs=names))

        for size in range(1, len(names) + 1):
            for fetches in itertools.combinations(names, size):
                feeds = {x: draw.floats(4, 3)} if fetches != ("count:0",) else {}
                feeds |= {y: draw.floats(4, 3)} if {"fit", "loss:0"} & {*fetches} else {}
                found, expected = (each.run(fetches, feeds) for each in (model, session))
                for name, ours, theirs in zip(fetches, found, expected, strict=True):
                    if theirs is None:
                        assert ours is None
                    else:
                        assert_match({name: ours}, {name: theirs})
    with pytest.raises(tfaot.Error, match="input 'y' is not fed"):
        model.run("fit", {x: TABLE})


def heads(x, ids):
    return tf.nn.relu(x), tf.gather(TABLE, ids), x @ TABLE


@pytest.fixture(scope="module")
def heads_file(tmp_path_factory):
    graph = trace(heads, [tf.TensorSpec([None, None]), tf.TensorSpec([2], tf.int32)])
    return build_graph(graph, tmp_path_factory.mktemp("heads"), targets=["sm_86", "x86-64-sse2"])


def test_output_that_is_not_fetched_cannot_fail(heads_file):
    model, feeds = tfaot.load(heads_file, device="cpu"), {"in0": [[-1, 2]], "in1": [0, 99]}
    np.testing.assert_array_equal(model.run("out0", feeds), [[0, 2]])
    for fetch, cause in ("out1", "Gather"), ("out2", "MatMul"):
        with pytest.raises(tfaot.Error, match=cause):
            model.run(["out0", fetch], feeds)
    np.testing.assert_array_equal(model.run("out1", {"in1": [4, 0]}), TABLE[[4, 0]])


def test_gpu_skips_the_same_work(heads_file):
    script = (
        f"import tfaot; model = tfaot.load({str(heads_file)!r}, device='cuda');"
        "print(model.run('out0', {'in0': [[-1, 2]], 'in1': [0, 99]}),"
        "      model.run('out1', {'in1': [0, 1]}).shape)"
    )
    env = {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE": "sm_86"}
    done = execute(sys.executable, "-c", script, cwd=ROOT / "python", env=env).succeeded()
    assert done.stdout == "[[0. 2.]] (2, 3)\n"


def test_c_api_gives_only_what_is_fetched(heads_file):
    session, x = Session(heads_file), np.float32([[-1, 2]])
    inputs = (Tensor * 2)(describe(x), Tensor())
    assert session.call("fetch", 0, inputs, 2, bytes([1, 0, 0]), 3, None, 0) == OK
    np.testing.assert_array_equal(session.output(0), [[0, 2]])
    assert session.call("output", 1, ctypes.byref(Tensor())) == MISUSE
    assert "not fetched" in session.error()
    for flags, cause in (bytes(3), "nothing is fetched"), (bytes([1, 1]), "3 outputs and oper"):
        assert session.call("fetch", 0, inputs, 2, flags, len(flags), None, 0) == MISUSE
        assert cause in session.error()


@control_flow_v1()
def test_loop_and_branch_compute_only_the_fetched_results(tmp_path):
    def function(count, ids):
        def step(n, total, rows):
            return n + 1, total + n, rows + tf.gather(TABLE, ids[n])

        _, total, rows = tf.while_loop(lambda n, *_: n < count, step, [0, 0, tf.zeros(3)])
        ifs = tf.cond(total > 2, lambda: (-total, tf.gather(TABLE, total)), lambda: (total, rows))
        return total, rows, *ifs, tf.raw_ops.Switch(data=count, pred=total > 2)[0]

    specs = [tf.TensorSpec([], tf.int32), tf.TensorSpec([None], tf.int32)]
    model = tfaot.load(build_graph(trace(function, specs), tmp_path))
    assert model.run(["out0", "out2"], {"in0": 5}) == [10, -10]
    rows, count = model.run(["out3", "out4"], {"in0": 2, "in1": [4, 1]})
    np.testing.assert_array_equal(rows, TABLE[4] + TABLE[1])
    assert count == 2
    with pytest.raises(tfaot.Error, match="branch that was not taken"):
        model.run("out4", {"in0": 5})


def test_signature_keeps_its_side_effects_and_skips_other_outputs(tmp_path):
    module = tf.Module()
    module.calls = tf.Variable(0)

    def serve(x, ids):
        return {"calls": module.calls.assign_add(1), "y": -x, "rows": tf.gather(TABLE, ids)}

    specs = [tf.TensorSpec([]), tf.TensorSpec([1], tf.int32)]
    tf.saved_model.save(module, tmp_path / "model", tf.function(serve, specs, autograph=False))
    model = tfaot.load(build(tmp_path / "model"))
    assert model.run("y", {"x": 2, "ids": [99]}) == -2
    assert model.run("calls") == 2


def test_variable_without_a_checkpoint_is_never_read_before_assignment(tmp_path):
    def function(x):
        variable = tf.raw_ops.VariableV2(shape=[], dtype=tf.float32)
        return tf.raw_ops.Assign(ref=variable, value=x), variable + 1

    model = tfaot.load(build_graph(trace(function, [tf.TensorSpec([])]), tmp_path))
    with pytest.raises(tfaot.Error, match=r"can run only as a whole.*fetch all"):
        model.run("out1", {"in0": 2})
    assert model.run(["out0", "out1"], {"in0": 2}) == [2, 3]


def test_each_output_of_a_random_graph_can_be_fetched_alone(tmp_path):
    programs = [program for program in map(draw_program, range(100, 108)) if is_valid(program)]
    graphs, feeds, results = zip(*(program.built for program in programs), strict=True)
    model = tfaot.load(build_graph(merge(graphs), tmp_path))
    assert len(programs) >= 6
    for inputs, expected in zip(feeds, results, strict=True):
        for name, value in expected.items():
            assert_match({name: np.asarray(model.run(name, inputs))}, {name: value})


def test_code_size_grows_with_the_graph_not_with_the_subsets_of_fetches(tmp_path):
    def chain(count):
        def function(x):
            return list(itertools.accumulate(range(count), lambda y, _: y[::-1] + 1, initial=x))

        return build_graph(trace(function, [tf.TensorSpec([64])]), tmp_path)

    sizes = [chain(count).stat().st_size for count in (1, 20, 40)]
    assert sizes[2] - sizes[0] < 2.5 * (sizes[1] - sizes[0])
    found = tfaot.load(tmp_path / "model.so").run(["out7", "out30"], {"in0": np.zeros(64)})
    np.testing.assert_array_equal(found, [[7] * 64, [30] * 64])
