"""Variables that calls change: training, several signatures, and the state's file."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from harness.commands import WRONG_USAGE, execute, input_flags, run_artifact, tfaot
from harness.compare import assert_match, of_whole_model
from harness.devices import TARGET_FLAGS, most_devices
from harness.draw import Draw

v1 = tf.compat.v1
draw = Draw()
ONE_TARGET = "--targets=x86-64-sse2"
on_every_device = pytest.mark.parametrize("device", most_devices(0), ids=lambda device: device.name)


def arrays(tensors):
    return {name: np.array(value) for name, value in tensors.items()}


def build(module, folder, names, *flags):
    """Saves the module's functions as signatures, and compiles them into one artifact."""
    tf.saved_model.save(module, folder / "saved", {name: getattr(module, name) for name in names})
    signatures = [f"--signature={name}" for name in names]
    tfaot(folder / "saved", *signatures, *flags, "-o", folder / "model").succeeded()
    return folder / "model"


def check(device, artifact, inputs, expected, *flags):
    outputs = run_artifact(artifact, inputs, expected, device.flag, *flags, under=device.launcher())
    assert_match(outputs, of_whole_model(expected))


class Trainee(tf.Module):
    def __init__(self, network, optimizer):
        self.network, self.optimizer = network, optimizer
        optimizer.build(network.trainable_variables)
        self.kept = [variable.value for variable in network.variables + optimizer.variables]
        x = tf.TensorSpec(network.inputs[0].shape, network.inputs[0].dtype)
        self.train = tf.function(self.step, [x, tf.TensorSpec([None], tf.int32)], autograph=False)
        self.predict = tf.function(lambda x: {"logits": network(x)}, [x], autograph=False)

    def step(self, x, labels):
        with tf.GradientTape() as tape:
            logits = self.network(x, training=True)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        variables = self.network.trainable_variables
        self.optimizer.apply(tape.gradient(loss, variables), variables)
        return {"loss": loss}


def convolutional():
    # A bias before a batch norm has a gradient of rounding noise, which Adam would magnify.
    layers = [
        keras.Input([8, 8, 2]),
        keras.layers.Conv2D(4, 3, padding="same", use_bias=False),
        keras.layers.BatchNormalization(momentum=0.8),
        keras.layers.ReLU(),
        keras.layers.MaxPooling2D(),
        keras.layers.Flatten(),
        keras.layers.Dense(3),
    ]
    trainee = Trainee(keras.Sequential(layers), keras.optimizers.Adam(0.01))
    return trainee, lambda: draw.floats(6, 8, 8, 2)


def embedding():
    layers = [
        keras.Input([4], dtype="int32"),
        keras.layers.Embedding(20, 3),
        keras.layers.GlobalAveragePooling1D(),
    ]
    trainee = Trainee(keras.Sequential(layers), keras.optimizers.SGD(0.5, momentum=0.9))
    return trainee, lambda: draw.ints(6, 4, high=20)


@pytest.fixture(scope="module", params=[convolutional, embedding])
def course(request, tmp_path_factory):
    """An artifact, and the calls that TensorFlow made of its signatures."""
    keras.utils.set_random_seed(1)
    trainee, draw_x = request.param()
    artifact = build(trainee, tmp_path_factory.mktemp("net"), ["train", "predict"], *TARGET_FLAGS)
    calls = []
    for repeat in [1, 6, 3]:
        batch = {"x": draw_x(), "labels": draw.ints(6, high=3)}
        losses = [arrays(trainee.train(**batch)) for _ in range(repeat)]
        calls.append((batch, losses[-1], "--signature=train", f"--repeat={repeat}"))
    unseen = {"x": draw_x()[:2]}
    calls.append((unseen, arrays(trainee.predict(**unseen)), "--signature=predict"))
    return artifact, calls


@on_every_device
def test_ten_training_steps_and_a_prediction(course, device, tmp_path):
    artifact, calls = course
    state = tmp_path / "state"
    for call in calls:
        resume = [f"--load-state={state}"] if state.exists() else []
        check(device, artifact, *call, *resume, f"--save-state={state}")


@pytest.fixture(scope="module", params=[False, True], ids=["references", "resources"])
def tf1_course(request, tmp_path_factory):
    """A checkpoint's training op, with sparse and dense updates, and weights clipped after them."""
    folder = tmp_path_factory.mktemp("tf1")
    inputs = {"ids": draw.ints(5, high=7), "wanted": draw.floats(5, 2)}
    with tf.Graph().as_default(), v1.Session() as session:
        table = v1.Variable(draw.floats(7, 3), use_resource=request.param)
        kernel = v1.Variable(draw.floats(3, 2), use_resource=request.param)
        rows = tf.nn.embedding_lookup(table, v1.placeholder(tf.int32, [None], "ids"))
        error = tf.tanh(rows @ kernel) - v1.placeholder(tf.float32, [None, 2], "wanted")
        loss = tf.reduce_mean(tf.square(error), name="loss")
        sparse, dense = v1.train.AdagradOptimizer(0.3), v1.train.AdamOptimizer(0.1)
        # Gated together, or TensorFlow may update the kernel before the table's gradient reads it.
        pairs = dense.compute_gradients(loss, [table, kernel], dense.GATE_GRAPH)
        steps = [sparse.apply_gradients(pairs[:1]), dense.apply_gradients(pairs[1:])]
        with tf.control_dependencies(steps):
            tf.group(v1.assign(kernel, tf.clip_by_value(kernel, -0.8, 0.8)), name="train")
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(folder / "net"))
        feed = {f"{name}:0": value for name, value in inputs.items()}
        losses = [session.run([loss, "train"], feed)[0] for _ in range(4)]
    flags = ["--output=train", "--output=loss", *TARGET_FLAGS, "-o", folder / "model"]
    tfaot(folder / "net.meta", *flags).succeeded()
    return folder / "model", inputs, arrays({"loss": losses[-1]}), f"--repeat={len(losses)}"


@on_every_device
def test_tf1_training_op(tf1_course, device):
    check(device, *tf1_course)


class Ledger(tf.Module):
    """Each signature reads the same constant matrix."""

    def __init__(self):
        self.matrix = tf.Variable(draw.floats(64, 64))
        self.total = tf.Variable(np.zeros(3, np.float32), name="total")
        self.calls = tf.Variable(0, name="calls")
        self.half = tf.Variable(np.float16([0.1, 0.2]), name="half")
        self.turn = tf.Variable(np.complex64(1), name="turn")
        self.seen = tf.Variable(False, name="seen")

    @tf.function(input_signature=[tf.TensorSpec([2, 64])])
    def add(self, x):
        before = self.total.read_value()
        for _ in tf.range(self.calls.assign_add(1)):
            self.total.assign_add((x @ self.matrix)[0, :3])
        if self.calls > 1:
            self.seen.assign(True)
        self.half.assign_add(self.half * 0.3)
        self.turn.assign(self.turn * 1j)
        return {"before": before, **self.read(x)}

    @tf.function(input_signature=[tf.TensorSpec([2, 64])])
    def read(self, x):
        kept = {
            name: getattr(self, name).read_value() for name in ["total", "half", "turn", "seen"]
        }
        return {"product": x @ self.matrix, **kept}


X = {"x": draw.floats(2, 64)}


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    """The artifact, and the results of its first three calls."""
    module = Ledger()
    artifact = build(module, tmp_path_factory.mktemp("ledger"), ["add", "read"], *TARGET_FLAGS)
    return artifact, [arrays(module.add(**X)) for _ in range(3)]


@pytest.fixture
def call(ledger, tmp_path):
    return lambda *flags: execute(ledger[0], "--signature=add", *input_flags(X, tmp_path), *flags)


@on_every_device
def test_state_of_any_type_moves_between_devices(ledger, device, tmp_path):
    artifact, results = ledger
    on_cpu = *device.emulator, artifact, "--device=cpu", "--signature=add"
    execute(*on_cpu, *input_flags(X, tmp_path), f"--save-state={tmp_path}/state").succeeded()
    flags = ["--signature=add", "--repeat=2", f"--load-state={tmp_path}/state"]
    check(device, artifact, X, results[2], *flags)


def test_signatures_share_their_weights_and_only_what_changes_is_state(ledger, call):
    info = call("--info", "--json").json()
    assert [entry["name"] for entry in info["state"]] == ["calls", "half", "seen", "total", "turn"]
    assert tfaot("inspect", ledger[0], "--json").json()["state"] == info["state"]
    assert 64 * 64 * 4 <= info["weight_bytes"] < 2 * 64 * 64 * 4


def test_self_test_makes_as_many_calls_on_each_device(call):
    assert call("--self-test", "--json").json()["passed"]


@pytest.mark.parametrize(
    ("damage", "pattern"),
    [
        (lambda data: b"", "is not a state file"),
        (lambda data: data[:20], "damaged: it is cut short"),
        (lambda data: data[:-1], "damaged: it is cut short"),
        (lambda data: data + b"\0", "damaged: it is too long"),
        (lambda data: data[:8] + b"\2" + data[9:], "has version 2"),
        (lambda data: data[:16] + bytes([data[16] ^ 1]) + data[17:], "checksum is wrong"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum is wrong"),
    ],
)
def test_damaged_state_is_refused_and_left_alone(call, tmp_path, damage, pattern):
    state = tmp_path / "state"
    call(f"--save-state={state}").succeeded()
    damaged = damage(state.read_bytes())
    state.write_bytes(damaged)
    call(f"--load-state={state}", f"--save-state={state}").refused(pattern)
    assert state.read_bytes() == damaged


def test_state_of_another_model_with_the_same_variables_is_refused(call, tmp_path):
    other = build(Ledger(), tmp_path, ["add"], ONE_TARGET)
    execute(other, *input_flags(X, tmp_path), f"--save-state={tmp_path}/state").succeeded()
    call(f"--load-state={tmp_path}/state").refused("saved by another model")


def test_state_that_cannot_be_read_or_written_is_an_error(call, tmp_path):
    output = tmp_path / "out.npy"
    call(f"--load-state={tmp_path}/none").refused("cannot read.*none")
    call(f"--save-state={tmp_path}/none/state", f"--output=total={output}").refused(
        "cannot write.*state"
    )
    call(f"--save-state={output}", f"--output=total={output}").refused(
        "both be written", [WRONG_USAGE]
    )
    call(f"--save-state={output}", "--bench=1").refused("use --repeat", [WRONG_USAGE])
    assert not output.exists()


def test_state_stays_if_an_output_cannot_be_written(call, tmp_path):
    call(f"--save-state={tmp_path}/state").succeeded()
    before = (tmp_path / "state").read_bytes()
    flags = f"--load-state={tmp_path}/state", f"--save-state={tmp_path}/state"
    call(*flags, "--output=total=/dev/full").refused("No space")
    assert (tmp_path / "state").read_bytes() == before


def test_files_that_a_run_needs_are_not_written_over(ledger, call, tmp_path):
    for flags, victim in (
        (f"--load-state={tmp_path}/state -o total={tmp_path}/state", "the state"),
        (f"--save-state={tmp_path}/in0.npy", "an input"),
        (f"--labels={tmp_path}/names -o total={tmp_path}/names", "the labels"),
        (f"-o total={ledger[0]}", "this executable"),
    ):
        call(*flags.split()).refused(f"would destroy {victim}", [WRONG_USAGE])


def test_variable_that_only_a_dead_branch_changes_is_a_constant(tmp_path):
    module = tf.Module()
    module.level = tf.Variable(1.0)

    @tf.function(input_signature=[tf.TensorSpec([], tf.bool)])
    def serve(training):
        return tf.cond(training, lambda: module.level.assign_add(1.0), module.level.read_value)

    module.serve = serve
    artifact = build(module, tmp_path, ["serve"], ONE_TARGET, "--set=training=false")
    assert execute(artifact, "--info", "--json").json()["state"] == []


def test_signature_without_outputs_is_refused(tmp_path):
    def nothing():
        return {}

    tf.saved_model.save(tf.Module(), tmp_path, {"idle": tf.function(nothing, [], autograph=False)})
    tfaot(tmp_path, "--signature=idle", "-o", tmp_path / "model").refused("'idle' has no outputs")


def test_self_test_gives_each_device_the_same_random_numbers(tmp_path):
    with tf.Graph().as_default() as graph:
        tf.random.uniform([64])
    (model := tmp_path / "noise.pb").write_bytes(graph.as_graph_def().SerializeToString())
    tfaot(model, "--targets=x86-64", cwd=tmp_path).succeeded()
    assert execute(tmp_path / "noise", "--self-test", "--json").json()["passed"]
