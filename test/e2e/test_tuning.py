"""`tfaot tune`, its program, and `--tuning`. No test depends on which schedule wins."""

import json
import re

import pytest
import tensorflow as tf

from harness.commands import execute, input_flags, tfaot
from harness.compare import assert_match
from harness.devices import LAVAPIPE, Device
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
X = draw.floats(1, 12, 12, 32)
FILTER, DEPTHWISE, DENSE = draw.floats(3, 3, 32, 48), draw.floats(3, 3, 48, 1), draw.floats(48, 40)
SSE2 = Device("cpu:sse2", "x86-64-sse2")
pytestmark = pytest.mark.usefixtures("in_own_folder")


def network(x):
    x = tf.nn.depthwise_conv2d(tf.nn.conv2d(x, FILTER, 1, "SAME"), DEPTHWISE, [1] * 4, "SAME")
    return tf.reshape(x, [-1, 48]) @ DENSE


@pytest.fixture(scope="module")
def graph():
    return trace(network, [tf.TensorSpec(X.shape)])


@pytest.fixture(scope="module")
def model(graph, tmp_path_factory):
    return graph.save(tmp_path_factory.mktemp("model") / "model.pb")


def make_tuner(model, device):
    tuner = model.with_name(f"{device.target}-tuner")
    if not tuner.exists():
        tfaot("tune", model, f"--targets={device.target}", "-o", tuner).succeeded()
    return tuner


def candidates_of(model, device):
    """The schedules of each of the tuner's trials, as a tuning file has them."""
    return tfaot("inspect", make_tuner(model, device), "--json").json()["trials"]


def compile_with(model, device, schedules, tmp_path, encoding="utf-8"):
    """Returns the artifact's bytes, and the notes."""
    text = json.dumps({"format_version": 1, "schedules": schedules}, indent=1)
    (tmp_path / "tuning.json").write_text(text, encoding, newline="\r\n")
    done = tfaot(model, f"--targets={device.target}", "--tuning=tuning.json", "-o", "tuned")
    notes = re.findall("^note: (.*)", done.succeeded().stderr, re.MULTILINE)
    return (tmp_path / "tuned").read_bytes(), notes


@pytest.mark.parametrize(
    "device", [SSE2, pytest.param(LAVAPIPE, marks=pytest.mark.slow)], ids=lambda d: d.name
)
def test_tuner_checks_each_trial_and_writes_a_file_that_fits(graph, model, device, tmp_path):
    flags = device.flag, *input_flags(graph.feed(X), tmp_path)
    progress = execute(*device.launcher(), make_tuner(model, device), *flags).succeeded().stderr
    assert re.search(r"timed trial 2 of \d+", progress)
    assert "warning" not in progress
    schedules = json.loads((tmp_path / "tuning.json").read_text())["schedules"]
    assert compile_with(model, device, schedules, tmp_path)[1] == []


@pytest.mark.parametrize("device", [SSE2, LAVAPIPE], ids=lambda device: device.name)
def test_schedules_change_the_code_reproducibly_and_keep_the_result(graph, model, device, tmp_path):
    first, second, *_ = candidates_of(model, device)
    codes = [compile_with(model, device, own, tmp_path) for own in ([], first, second, second)]
    assert [notes for _, notes in codes] == [[]] * 4
    assert codes[0] != codes[1] != codes[2] == codes[3]
    expected = graph.evaluate(graph.feed(X))
    assert_match(device.run(tmp_path / "tuned", graph.feed(X), expected), expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target": "gfx803"}, "another target"),
        ({"key": "0123"}, "a kernel that this model"),
        ({"configs": ["#codegen.gpu_serial<group_size = 64>"]}, "not among"),
        ({"configs": ["#codegen.cpu_gemm<"]}, "not among"),
        ({"configs": []}, "not among"),
    ],
)
def test_entry_that_does_not_fit_is_ignored_with_a_note(model, change, cause, tmp_path):
    schedule = candidates_of(model, SSE2)[0][0] | change
    code, [note] = compile_with(model, SSE2, [schedule], tmp_path)
    assert re.match(f"ignored 1 of the 1 tuned schedules: 1 .*{cause}", note)
    assert code == compile_with(model, SSE2, [], tmp_path)[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_as_windows_saves_it(model, encoding, tmp_path):
    schedules = candidates_of(model, SSE2)[0]
    clean = compile_with(model, SSE2, schedules, tmp_path)
    assert compile_with(model, SSE2, schedules, tmp_path, encoding) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Unexpected EOF"),
        ("[]", "lacks format_version"),
        ('{"format_version": 2, "schedules": []}', "another format version"),
        ('{"format_version": 1, "schedules": [{"target": 3}]}', "expected string"),
        ("[" * 100_000, "nest too deeply"),
    ],
    ids=["empty", "list", "newer", "wrong type", "deep"],
)
def test_bad_file_is_refused(model, text, cause, tmp_path):
    (tmp_path / "tuning.json").write_text(text)
    tfaot(model, "--tuning=tuning.json").refused(f"'tuning.json'.*{cause}.*tfaot tune")


@pytest.mark.parametrize("submission", [12, 40])
def test_lost_device_ends_the_tuner_and_keeps_the_earlier_file(model, submission, tmp_path):
    (file := tmp_path / "tuning.json").write_text("earlier")
    env = {"TFAOT_DISGUISE": f"discrete,lost={submission}"}
    done = execute(*LAVAPIPE.launcher(), make_tuner(model, LAVAPIPE), env=env)
    done.refused("the device was lost")
    assert file.read_text() == "earlier"


def test_training_step_is_tuned_without_a_false_alarm(tmp_path):
    module = tf.Module()
    module.weights = tf.Variable(DENSE)

    @tf.function(input_signature=[tf.TensorSpec([64, 48])])
    def step(x):
        y = x @ module.weights
        module.weights.assign_sub(1e-3 * tf.matmul(x, y, transpose_a=True))
        return tf.reduce_mean(y * y)

    tf.saved_model.save(module, "saved", signatures=step)
    tfaot("tune", "saved", f"--targets={SSE2.target}").succeeded()
    progress = execute(tmp_path / "saved-tuner").succeeded().stderr
    assert "made up the input 'x', of shape 64x48" in progress
    assert "timed trial 1" in progress
    assert "warning" not in progress


def test_tuner_says_at_once_that_it_cannot_write(model):
    done = execute(make_tuner(model, SSE2), "-o", "missing/tuning.json")
    assert "trial" not in done.refused("missing/tuning.json").stderr
