"""Which device and binary an artifact takes, and what it does when they fail."""

import re

import pytest
import tensorflow as tf

from harness.commands import HEADLINE_TARGETS, REFUSED, execute
from harness.devices import SIMULATORS
from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.models import build

draw = Draw()
WEIGHTS = draw.floats(256, 256)
X = draw.floats(96, 256)  # With the weights, enough work for auto to take a GPU.
ROWS = draw.ints(40, high=len(X), dtype="int32")
KINDS = {"sm_86": "cuda", "gfx803": "amd"}


def simulate(chips, fault=None):
    faults = {"TFAOT_SIMULATE_FAULT": fault} if fault else {}
    return {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE": chips, **faults}


def build_lookup(folder, *flags):
    return build(folder, lambda x, rows: tf.gather(x @ WEIGHTS, rows), [X, ROWS], *flags)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its sm_86 target has PTX only, so that the tests need no ptxas."""
    folder = tmp_path_factory.mktemp("model")
    return build_lookup(folder, f"--targets={HEADLINE_TARGETS}", "--ptxas=none")


@pytest.fixture(scope="module")
def with_cubins(tmp_path_factory):
    return build_lookup(tmp_path_factory.mktemp("cubins"), "--targets=sm_75,sm_86,x86-64-sse2")


@pytest.fixture(scope="module")
def gpu_only(tmp_path_factory):
    return build_lookup(tmp_path_factory.mktemp("gpu"), "--targets=gfx803")


@pytest.mark.parametrize(
    ("chips", "flag", "device", "binary"),
    [
        ("sm_86", "auto", "cuda:0", "sm_86 PTX"),
        ("gfx803", "auto", "amd:0", "gfx803 code object"),
        ("gfx803,sm_86", "auto", "cuda:0", "sm_86 PTX"),
        ("gfx803,sm_86", "amd", "amd:0", "gfx803 code object"),
        ("sm_50,sm_86", "auto", "cuda:1", "sm_86 PTX"),
        ("gfx1030,gfx803", "auto", "amd:1", "gfx803 code object"),
        ("sm_86,sm_86", "cuda:1", "cuda:1", "sm_86 PTX"),
    ],
)
def test_takes_the_first_card_that_has_a_binary(model, chips, flag, device, binary):
    assert model.run(simulate(chips), f"--device={flag}")[:2] == (device, binary)


@pytest.mark.parametrize(
    ("chip", "target"), [("sm_75", "sm_75"), ("sm_86", "sm_86"), ("sm_89", "sm_86")]
)
def test_tries_the_best_cubin_first(with_cubins, chip, target):
    assert with_cubins.devices(simulate(chip))["cuda:0"]["binary"] == f"{target} cubin"
    # The simulator cannot run a cubin, but says whether a card could have.
    assert f"the cubin for {target} fits" in with_cubins.run(simulate(chip))[2]


@pytest.mark.parametrize(("chip", "target"), [("sm_80", "sm_75"), ("sm_120", "sm_86")])
def test_card_of_a_later_generation_runs_from_ptx(with_cubins, chip, target):
    assert with_cubins.run(simulate(chip)) == ("cuda:0", f"{target} PTX", "")


def test_old_driver_takes_the_ptx_that_it_can_read(with_cubins):
    assert with_cubins.run(simulate("sm_86", "old-driver")) == ("cuda:0", "sm_75 PTX", "")


@pytest.mark.parametrize("flag", ["auto", "cuda"])
def test_rejected_cubin_falls_back_to_ptx(with_cubins, flag):
    env = simulate("sm_86", "rejected-binary")
    device, binary, warnings = with_cubins.run(env, f"--device={flag}")
    assert (device, binary) == ("cuda:0", "sm_86 PTX")
    assert "could not load the sm_86 cubin" in warnings


FAULTS = [
    ("sm_86", "no-device", "no device"),
    ("sm_86", "old-driver", "too old"),
    ("sm_86", "out-of-memory", "out of memory"),
    ("sm_86", "failed-launch", "a kernel failed"),
    ("gfx803", "no-device", "no device.*/dev/kfd.*PCIe atomics"),
    ("gfx803", "rejected-binary", "could not load the gfx803 code object"),
    ("gfx803", "out-of-memory", "out of memory"),
    ("gfx803", "failed-launch", "a kernel failed"),
    ("gfx803", "page-fault", "a kernel failed on a page fault"),
]


@pytest.mark.parametrize(("chip", "fault", "cause"), FAULTS)
def test_auto_warns_and_finishes_on_the_next_device(model, chip, fault, cause):
    device, _, warnings = model.run(simulate(chip, fault))
    assert device.startswith("cpu:")
    assert re.search(f"warning: cannot use {KINDS[chip]}.*{cause}", warnings)
    assert warnings.endswith(f"warning: running on {device} instead\n")


@pytest.mark.parametrize(("chip", "fault", "cause"), FAULTS)
def test_named_device_that_fails_is_an_error(model, chip, fault, cause):
    model.call(simulate(chip, fault), f"--device={KINDS[chip]}").refused(cause)
    assert not (model.artifact.parent / "out.npy").exists()


def test_auto_goes_past_several_failing_cards(model):
    device, _, warnings = model.run(simulate("sm_86,gfx803", "failed-launch"), "--bench=2")
    assert device.startswith("cpu:")
    assert re.findall(r"cannot use (\w+:\d)", warnings) == ["cuda:0", "amd:0"]


def test_auto_lists_every_reason_when_no_device_is_left(gpu_only, tmp_path):
    env = {**simulate("gfx803", "failed-launch"), "OCL_ICD_VENDORS": str(tmp_path)}
    env["VK_ICD_FILENAMES"] = str(tmp_path / "none.json")
    gpu_only.call(env).refused(
        "no device can run.*amd:0: .*a kernel failed.*vulkan: .*opencl: .*cpu: "
    )


@pytest.mark.parametrize("chip", KINDS)
def test_bad_index_is_an_error_and_causes_no_fallback(model, chip):
    done = model.call(simulate(chip), inputs={"in0": X, "in1": ROWS + len(X)})
    done.refused("GatherV2")
    assert not re.search(rf"cannot use {KINDS[chip]}|running on cpu", done.stderr)


@pytest.mark.parametrize("fault", ["no-device", "rejected-binary", "failed-launch"])
def test_card_that_rocr_refuses_is_reached_through_opencl(gpu_only, fault):
    device, binary, warnings = gpu_only.run(simulate("gfx803", fault))
    assert (device, binary) == ("opencl:0", "opencl-c source")
    assert "cannot use amd" in warnings


def test_small_model_stays_on_the_cpu(tmp_path):
    small = build(tmp_path, tf.square, [X[0]], f"--targets={HEADLINE_TARGETS}")
    env = simulate("gfx803")
    assert small.run(env)[0].startswith("cpu:")
    assert "too small" in small.devices(env)["amd:0"]["reason"]
    assert small.run(env, "--device=amd")[0] == "amd:0"


def test_list_gives_each_binary_or_the_target_that_is_lacking(model):
    env = simulate("sm_50,sm_86,gfx1030,gfx803")
    devices = model.devices(env)
    assert [name for name, device in devices.items() if device["default"]] == ["cuda:1"]
    assert devices["amd:1"]["binary"] == "gfx803 code object"
    for name, target in ("cuda:0", "sm_50"), ("amd:0", "gfx1030"):
        assert not devices[name]["usable"]
        assert f"with {target} in --targets" in devices[name]["reason"]
        model.call(env, f"--device={name}").refused(f"with {target} in --targets")
    text = execute(model.artifact, "--list-devices", env=env).succeeded().stdout
    assert re.search("^cuda:1 .*usable with sm_86 PTX, and auto's choice$", text, re.MULTILINE)


def test_list_says_how_to_add_a_vendor(gpu_only):
    assert "sm_86" in gpu_only.devices(simulate("sm_86"))["cuda"]["reason"]


@pytest.mark.parametrize("chip", KINDS)
def test_queues_more_launches_than_a_queue_has_slots(chip, tmp_path):
    @control_flow_v1()
    def count_up(x):
        # Each launch has an argument of its own, so none may be lost, repeated or overwritten.
        def step(i, total):
            return i + 1, total * 3 % 1009 + i

        return tf.while_loop(lambda i, _: i < 17_000, step, [0, x])[1]

    numbers = draw.ints(70, high=1000, dtype="int32")
    loop = build(tmp_path, count_up, [numbers], f"--targets={chip}", "--ptxas=none")
    loop.run(simulate(chip), f"--device={KINDS[chip]}", "--repeat=3")


@pytest.mark.parametrize("chip", KINDS)
def test_copies_a_large_tensor_both_ways(chip, tmp_path):
    large = draw.floats(1_200_001)  # More than the HSA device copies at once, as weights.
    model = build(tmp_path, lambda x: x * large[::-1], [large], f"--targets={chip}", "--ptxas=none")
    model.run(simulate(chip), f"--device={KINDS[chip]}")


def verdicts(done):
    return dict(re.findall(r"^([a-z]\S*) +(\w+)", done.stdout, re.MULTILINE))


def test_self_test_compares_every_usable_device_with_the_cpu(model):
    env = simulate("sm_50,sm_86,gfx803")
    report = execute(model.artifact, "--self-test", "--json", env=env).json()
    reference, *others = report["devices"]
    assert report["passed"]
    assert (reference["name"][:4], reference["verdict"]) == ("cpu:", "reference")
    trials = {trial["name"]: trial for trial in others}
    assert trials["cuda:0"]["verdict"] == "skipped"
    for name in "cuda:1", "amd:0", "opencl:0":
        assert trials[name]["verdict"] == "agrees"
        assert trials[name]["ms"] > 0
        assert trials[name]["difference"] < 1e-4


def test_self_test_fails_if_a_card_fails(model):
    env = simulate("gfx803", "failed-launch")
    done = execute(model.artifact, "--self-test", "--device=amd:0", env=env)
    done.refused("self-test failed on amd:0", [REFUSED])
    assert list(verdicts(done).values()) == ["reference", "failed"]


def test_self_test_without_cpu_code_compares_the_others(gpu_only):
    found = verdicts(execute(gpu_only.artifact, "--self-test", env=simulate("gfx803")).succeeded())
    assert (found["amd:0"], found["opencl:0"], found["cpu"]) == ("reference", "agrees", "skipped")


@pytest.mark.slow
def test_long_launch_is_cut_on_a_card_that_drives_a_display(tmp_path):
    values = [draw.floats(1024, 768), draw.floats(768, 768)]
    model = build(tmp_path, tf.matmul, values, "--targets=sm_86", "--ptxas=none")
    log = tmp_path / "log"
    model.run({**simulate("sm_86", "watchdog"), "TFAOT_SIMULATE_LOG": str(log)})
    assert re.search(r"launch (\w+)\nwait\nlaunch \1\n", log.read_text())
