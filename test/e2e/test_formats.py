"""Each way in which TensorFlow saves a model compiles, to what TensorFlow computes."""

import shutil

import keras
import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from harness.commands import execute, input_flags, run_artifact, tfaot
from harness.compare import assert_match, of_whole_model

v1 = tf.compat.v1
X = np.linspace(-2, 3, 12, dtype=np.float32).reshape(3, 4)
ROWS = tf.TensorSpec([None, 4])


def weights(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


@pytest.fixture
def build(tmp_path):
    """Compiles to `artifact` in the test's folder. Formats do not depend on the target."""
    return lambda *words: tfaot(*words, "--targets=x86-64-sse2", "-o", tmp_path / "artifact")


@pytest.fixture
def check(build, tmp_path):
    def compare(*words, inputs, expected):
        build(*words).succeeded()
        expected = of_whole_model(expected)
        assert_match(run_artifact(tmp_path / "artifact", inputs, expected), expected)

    return compare


class Layer(tf.Module):
    def __init__(self):
        # The same name twice, so that only the saver can tell them apart.
        self.kernel = tf.Variable(weights(4, 4), name="weight")
        self.table = tf.Variable(weights(300, 4), name="weight")
        self.calls = tf.Variable(0)

    @tf.function
    def dense(self, x):
        return tf.tanh(x @ self.kernel)

    @tf.function(input_signature=[ROWS])
    def nested(self, x):
        return {
            "y": self.dense(self.dense(x)),
            "rows": tf.gather(self.table, tf.cast(x * x, "int32")),
        }

    @tf.function(input_signature=[ROWS])
    def second_outputs(self, x):
        return {
            "half": tf.split(x, 2, axis=1)[1],
            "ids": tf.unique(tf.reshape(x, [-1]) // 2).idx,
        }

    @tf.function(input_signature=[ROWS])
    def loops(self, x):
        for i in tf.range(tf.shape(x)[0]):
            for _ in tf.range(i):
                x = self.dense(x) + x
        return {"y": x}

    @tf.function(input_signature=[ROWS, tf.TensorSpec([], tf.bool)])
    def branches(self, x, flag):
        return {"y": tf.cond(flag, lambda: self.dense(x), lambda: x - self.table[7])}

    @tf.function
    def require_positive(self, x):
        tf.Assert(tf.reduce_max(x) > 0, [x], name="positive")

    @tf.function(input_signature=[ROWS])
    def asserts(self, x):
        self.require_positive(x)
        tf.debugging.assert_less(x, 100.0)
        return {"y": -x}

    @tf.function(input_signature=[ROWS])
    def counts(self, x):
        tf.function(lambda: self.calls.assign_add(1, name="tally"))()
        return {"y": -x}


@pytest.fixture(scope="module")
def layer():
    return Layer()


@pytest.fixture(scope="module")
def saved(layer, tmp_path_factory):
    """Has no default signature. Its table is cut up over several shards."""
    folder = tmp_path_factory.mktemp("saved")
    names = ["nested", "second_outputs", "loops", "branches", "asserts", "counts"]
    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=2000)
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    tf.saved_model.save(layer, folder, {name: getattr(layer, name) for name in names}, options)
    assert len(list(folder.glob("variables/*.data-*"))) > 2
    return folder


@pytest.mark.parametrize("name", ["nested", "second_outputs", "loops"])
def test_signature(check, saved, layer, name):
    check(saved, f"--signature={name}", inputs={"x": X}, expected=getattr(layer, name)(X))


@pytest.mark.parametrize("flag", [False, True])
def test_pinned_branch(check, saved, layer, flag):
    words = [saved / "saved_model.pb", "--signature=branches", f"--set=flag={flag}"]
    check(*words, inputs={"x": X}, expected=layer.branches(X, flag))


@pytest.mark.parametrize("flag", [False, True])
def test_branch_at_run_time(check, saved, layer, flag):
    inputs = {"x": X, "flag": np.array(flag)}
    check(saved, "--signature=branches", inputs=inputs, expected=layer.branches(X, flag))


def test_assertion_that_no_result_needs_is_kept(check, saved, tmp_path):
    check(saved, "--signature=asserts", inputs={"x": X}, expected={"y": -X})
    execute(tmp_path / "artifact", *input_flags({"x": -abs(X)}, tmp_path)).refused("positive")


@pytest.mark.parametrize(
    ("flags", "pattern"),
    [
        ([], "--signature among 'asserts', 'branches', 'counts', 'loops'"),
        (["--signature=lops"], "no signature 'lops'.*'loops'"),
        (["--signature=nested", "--output=z"], "'z'.*signature has 'rows', 'y'"),
    ],
)
def test_flags_that_do_not_fit_the_saved_model_are_refused(build, saved, flags, pattern):
    build(saved, *flags).refused(pattern)


def test_assignment_that_no_result_needs_is_kept(build, saved, tmp_path):
    build(saved, "--signature=counts").succeeded()
    assert len(execute(tmp_path / "artifact", "--info", "--json").json()["state"]) == 1


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[20] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("file", ["variables.index", "variables.data-00001-*"])
@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(flip_a_bit, id="flipped"),
        pytest.param(lambda path: path.write_bytes(path.read_bytes()[:60]), id="truncated"),
        pytest.param(lambda path: path.unlink(), id="missing"),
    ],
)
def test_damaged_file_is_named(build, saved, tmp_path, file, damage):
    copy = shutil.copytree(saved, tmp_path / "copy")
    [path] = (copy / "variables").glob(file)
    damage(path)
    build(copy, "--signature=nested").refused(path.name)
    assert not (tmp_path / "artifact").exists()


def test_keras_export(check, tmp_path):
    layers = [keras.layers.Dense(5), keras.layers.BatchNormalization(), keras.layers.Dropout(0.5)]
    model = keras.Sequential([keras.Input([4], name="x"), *layers])
    model.set_weights([abs(weights(*w.shape)) + i for i, w in enumerate(model.weights)])
    model.export(tmp_path / "exported", verbose=False)
    check(tmp_path / "exported", inputs={"x": X}, expected={"output_0": model(X)})


def tf1_network():
    """Has both kinds of variable, each in parts."""
    x = v1.placeholder(tf.float32, [None, 4], name="features")
    y = x
    for axis, shape in enumerate([(4, 200), (200, 130)]):
        kernel = v1.get_variable(
            f"kernel{axis}",
            shape,
            initializer=v1.random_normal_initializer(stddev=0.1, seed=axis),
            partitioner=v1.fixed_size_partitioner(3, axis),
            use_resource=bool(axis),
        )
        y = y @ tf.convert_to_tensor(kernel)
    return x, tf.identity(y, name="scores")


@pytest.fixture
def session():
    with tf.Graph().as_default(), v1.Session() as opened:
        yield opened


def test_checkpoint_with_partitioned_variables(check, build, session, tmp_path):
    x, y = tf1_network()
    saver = v1.train.Saver(sharded=True)
    expected = []
    for step in range(2):
        session.run(v1.global_variables_initializer())
        saver.save(session, str(tmp_path / "net"), step, write_meta_graph=step == 0)
        expected.append({"scores": session.run(y, {x: X})})
    meta, inputs = tmp_path / "net-0.meta", {"features": X}
    check(meta, inputs=inputs, expected=expected[0])
    check(meta, f"--checkpoint={tmp_path}/net-1", inputs=inputs, expected=expected[1])
    build(meta.rename(tmp_path / "net.meta")).refused("--checkpoint among .*net-0.*net-1")


def test_graph_without_a_saver_takes_variables_by_name(check, build, session, tmp_path):
    x = v1.placeholder(tf.float32, [None, 4], name="x")
    y = tf.add(x, v1.Variable(weights(4), name="bias"), name="y")
    graph = tmp_path / "graph.pb"
    graph.write_bytes(session.graph_def.SerializeToString())
    session.run(v1.global_variables_initializer())
    right = v1.train.Saver().save(session, str(tmp_path / "right"))
    check(graph, f"--checkpoint={right}", inputs={"x": X}, expected={"y": session.run(y, {x: X})})

    build(graph).refused("variable 'bias'.*--checkpoint")
    for name, value, pattern in [
        ("other", weights(4), "no tensor 'bias'"),
        ("bias", weights(1), "shape 4, but the checkpoint has 1"),
        ("bias", np.zeros(4), "DT_FLOAT, but the checkpoint has DT_DOUBLE"),
    ]:
        session.run(
            tf.raw_ops.SaveV2(
                prefix=right, tensor_names=[name], shape_and_slices=[""], tensors=[value]
            )
        )
        build(graph, f"--checkpoint={right}").refused(pattern)


@pytest.mark.parametrize("as_text", [False, True], ids=["binary", "text"])
def test_tf1_saved_model(check, build, session, tmp_path, as_text):
    x, y = tf1_network()
    session.run(v1.global_variables_initializer())
    folder = tmp_path / "model"

    def signature(output):
        return {"predict": v1.saved_model.predict_signature_def({"x": x}, {"y": output})}

    builder = v1.saved_model.Builder(str(folder))
    builder.add_meta_graph_and_variables(session, ["serve", "gpu"], signature(-y))
    builder.add_meta_graph(["serve"], signature(y))
    builder.save()
    if as_text:
        # Not the builder's own text, in which protobuf leaves some quotes unescaped.
        message = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
        (folder / "saved_model.pbtxt").write_text(
            text_format.MessageToString(message, as_utf8=False)
        )
        (folder / "saved_model.pb").unlink()

    scores = session.run(y, {x: X})
    check(folder, inputs={"x": X}, expected={"y": scores})
    check(folder, "--tags=gpu,serve", inputs={"x": X}, expected={"y": -scores})
    check(folder, "--output=scores", inputs={"features": X}, expected={"scores": scores})
    build(folder, "--tags=train").refused("--tags among 'serve', 'serve,gpu'")


def test_init_op_overrides_the_checkpoint(check, build, session, tmp_path):
    x = v1.placeholder(tf.float32, [3, 4])
    fixed, drawn = v1.Variable(1.0), v1.Variable(1.0, name="drawn")
    session.run(v1.global_variables_initializer())
    folder = str(tmp_path / "model")
    init = tf.group(fixed.assign(2.0), drawn.assign(tf.random.normal([])))
    v1.saved_model.simple_save(session, folder, {"x": x}, {"y": x * fixed, "z": x * drawn}, init)
    check(folder, "--output=y", inputs={"x": X}, expected={"y": 2 * X})
    build(folder).refused("'drawn'.*computed when the model is loaded")
