"""The calls that a run makes to a GPU driver: uploads, launches, graphs and waits."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import execute, tfaot
from harness.compare import of_whole_model
from harness.devices import SIMULATORS, most_devices, target_flags
from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.haswell import Haswell
from harness.models import Model, build

draw = Draw()
KINDS = {"sm_86": "cuda", "gfx803": "amd"}
FLAGS = ("--targets=sm_86,gfx803", "--ptxas=none")
on_both = pytest.mark.parametrize("chip", KINDS)
GPUS = [device for device in most_devices(4) if not device.kind.startswith("cpu")]
LAYERS = 5
WEIGHTS = draw.floats(LAYERS, 16, 16)
X = draw.floats(4, 16)
STATUS_BYTES = 4


def environment(chip, folder, fault=None):
    return {
        "LD_LIBRARY_PATH": str(SIMULATORS),
        "TFAOT_SIMULATE": chip,
        "TFAOT_SIMULATE_LOG": str(folder / "log"),
        "TFAOT_DEVICE": KINDS[chip],
        **({"TFAOT_SIMULATE_FAULT": fault} if fault else {}),
    }


def batches_of(model, chip, runs, *flags, fault=None):
    """Checks the last run's result. Returns the events up to each wait, from the first run on."""
    folder = model.artifact.parent
    model.run(environment(chip, folder, fault), f"--repeat={runs}", *flags)
    batches = [part.splitlines() for part in (folder / "log").read_text().split("wait\n")]
    busy = [i for i, batch in enumerate(batches) if count(batch, "launch") + count(batch, "graph")]
    last = max(i for i, batch in enumerate(batches) if batch)
    return batches[busy[0] : last + 1]


def count(batch, kind):
    return sum(event.split()[0] == kind for event in batch)


def sizes(batch, kind):
    return [int(event.split()[1]) for event in batch if event.split()[0] == kind]


def layers(x):
    for weights in WEIGHTS:
        x = tf.tanh(x @ weights)
    return x


@control_flow_v1()
def recur(x, steps=7):
    def step(i, h):
        return i + 1, tf.tanh(h @ WEIGHTS[0] + tf.gather(WEIGHTS[1], i))

    return tf.while_loop(lambda i, _: i < steps, step, [0, x])[1]


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("chain"), layers, [X], *FLAGS)


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    return build(tmp_path_factory.mktemp("loop"), recur, [X], *FLAGS)


@on_both
@pytest.mark.parametrize("name", ["chain", "loop"])
def test_run_is_one_batch_that_copies_only_its_input_and_output(request, name, chip):
    batches = batches_of(request.getfixturevalue(name), chip, runs=4)
    assert [sizes(batch, "upload") for batch in batches] == [[X.nbytes]] * 4
    assert [sizes(batch, "download") for batch in batches] == [[X.nbytes, STATUS_BYTES]] * 4


@on_both
def test_loop_whose_trip_count_is_an_input_waits_only_to_begin(chip, tmp_path):
    model = build(tmp_path, recur, [X, np.array(6, np.int32)], *FLAGS)
    assert len(batches_of(model, chip, runs=3)) == 2 * 3


@pytest.mark.parametrize("name", ["chain", "loop"])
def test_repeated_run_becomes_one_graph(request, name):
    first, second, *later = batches_of(request.getfixturevalue(name), "sm_86", runs=6)
    launches = count(first, "launch")
    assert launches >= LAYERS
    assert [(count(batch, "launch"), sizes(batch, "graph")) for batch in later] == [
        (0, [launches])
    ] * 4
    assert sum(count(batch, "instantiate") for batch in [first, second, *later]) == 1


@pytest.mark.parametrize(("fault", "attempts"), [("old-driver", 0), ("rejected-graph", 1)])
def test_driver_that_makes_no_graph_gets_plain_launches(fault, attempts, tmp_path):
    model = build(tmp_path, layers, [X], "--targets=sm_50", "--ptxas=none")
    batches = batches_of(model, "sm_86", runs=5, fault=fault)
    assert [count(batch, "launch") for batch in batches] == [LAYERS] * 5
    assert sum(count(batch, "instantiate") for batch in batches) == attempts


def test_copies_wait_when_no_memory_can_be_pinned(chain):
    assert len(batches_of(chain, "sm_86", runs=3, fault="no-pinned-memory")) > 3


@on_both
def test_branch_on_a_computed_value_splits_the_run_into_two_batches(chip, tmp_path):
    @control_flow_v1()
    def branch(x):
        y = layers(x)
        return tf.cond(tf.reduce_max(y) > -1, lambda: layers(y), lambda: -y)

    batches = batches_of(build(tmp_path, branch, [X], *FLAGS), chip, runs=5)
    assert len(batches) == 2 * 5
    assert [count(batch, "graph") for batch in batches[-2:]] == [int(chip == "sm_86")] * 2


class Stateful(tf.Module):
    def __init__(self):
        self.h, self.c = tf.Variable(X), tf.Variable(-X)
        self.calls = tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec(X.shape)])
    def carry(self, x):
        self.c.assign(self.c * 0.5 + layers(x) * 0.1)
        return {"out0": self.h.assign(self.h * 0.9 + self.c)}

    def mix(self, x, length):
        """The host reads `length`, and passes it to the kernels."""
        return {"out0": layers(x * tf.reduce_mean(tf.sin(tf.cast(tf.range(length + 1), x.dtype))))}

    @tf.function(input_signature=[tf.TensorSpec(X.shape)])
    def drift(self, x):
        return self.mix(x, self.calls.assign_add(1))

    @tf.function(input_signature=[tf.TensorSpec(X.shape)])
    def stutter(self, x):
        return self.mix(x, self.calls.assign_add(1) // 3)


def stateful(folder, signature, runs):
    module = Stateful()
    function = getattr(module, signature)
    tf.saved_model.save(module, folder / "saved", function)
    tfaot(folder / "saved", *FLAGS, "-o", folder / "model").succeeded()
    *_, last = (function(X) for _ in range(runs))
    return Model(folder / "model", {"x": X}, of_whole_model(last))


@on_both
def test_double_buffered_variables_use_two_graphs(chip, tmp_path):
    batches = batches_of(stateful(tmp_path, "carry", 12), chip, runs=12)
    assert len(batches) == 12
    if chip == "sm_86":
        assert [count(batch, "graph") for batch in batches[-6:]] == [1] * 6
        assert sum(count(batch, "instantiate") for batch in batches) == 2


def test_launches_that_never_repeat_make_no_graph(tmp_path):
    batches = batches_of(stateful(tmp_path, "drift", 40), "sm_86", runs=40)
    assert sum(count(batch, "launch") for batch in batches) >= 40 * LAYERS
    assert not any(count(batch, "instantiate") for batch in batches)


def test_graph_creation_stops_if_graphs_are_rarely_replayed(tmp_path):
    batches = batches_of(stateful(tmp_path, "stutter", 150), "sm_86", runs=150)
    made = [count(batch, "instantiate") for batch in batches]
    assert any(made)
    assert not any(made[-len(made) // 5 :])


@on_both
def test_failed_check_in_a_batch_is_reported(chip, tmp_path):
    rows = np.int32([0, 3])
    model = build(tmp_path, lambda x, rows: layers(tf.gather(x, rows)), [X, rows], *FLAGS)
    done = model.call(environment(chip, tmp_path), inputs={"in0": X, "in1": rows + 1})
    done.refused("GatherV2")
    assert not (tmp_path / "out.npy").exists()


def check_profile(artifact, *flags, under=(), env=None):
    report = execute(*under, artifact, *flags, "--profile", "--bench=2", "--json", env=env).json()
    rows = report["profile"]
    assert sum(row["launches"] for row in rows) == LAYERS
    assert all(row["ms"] > 0 and row["gflop_per_s"] > 0 for row in rows)
    # The kernels' times lie within the runs', whatever the clock's unit.
    assert sum(row["ms"] for row in rows) <= report["max_ms"]


@pytest.mark.parametrize("device", GPUS, ids=lambda device: device.name)
def test_profile_times_each_kernel(device, tmp_path):
    model = build(tmp_path, layers, [X], *target_flags([device]))
    check_profile(model.artifact, device.flag, under=device.launcher())


def test_profile_uses_the_clock_of_the_host_where_the_driver_has_none(tmp_path):
    model = build(tmp_path, layers, [X], "--targets=opencl-c")
    check_profile(model.artifact, "--device=opencl", env=Haswell(tmp_path / "log").env())


@on_both
def test_profile_waits_once_in_a_run(chain, chip):
    assert len(batches_of(chain, chip, 3, "--profile")) == 3
