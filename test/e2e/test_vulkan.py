"""The Vulkan device, on lavapipe in its disguises, and the shaders as RADV compiles them."""

import functools
import re
from collections import Counter

import numpy as np
import pytest
import tensorflow as tf

from harness import radv
from harness.commands import ROOT, execute, input_flags, tfaot
from harness.compare import assert_match
from harness.devices import LAVAPIPE, MINIMAL_VULKAN, SIMULATORS
from harness.draw import Draw
from harness.graphs import trace
from harness.models import Model, build

draw = Draw()
WEIGHTS = draw.floats(256, 256)
X = draw.floats(96, 256)  # With the weights, enough work for auto to take a GPU.
TARGETS = "--targets=vulkan,x86-64-sse2"


def disguised(*settings):
    driver = SIMULATORS / "vulkan-disguise.json"
    return {"VK_ICD_FILENAMES": str(driver), "TFAOT_DISGUISE": ",".join(settings)}


def count_calls(model, *settings, flags=(), env=None):
    """Runs under the validation layers, and requires the right result."""
    folder = model.artifact.parent
    (log := folder / "calls").write_text("")
    env = {**disguised(f"calls={log}", *settings), **(env or {})}
    outputs = [f"--output={name}={folder}/{name}.npy" for name in model.expected]
    words = "--device=vulkan", *input_flags(model.inputs, folder), *outputs, *flags
    execute(ROOT / "tools/on-lavapipe", model.artifact, *words, env=env).succeeded()
    assert_match({name: np.load(folder / f"{name}.npy") for name in model.expected}, model.expected)
    return Counter(log.read_text().split())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return build(folder, lambda x: tf.tanh(x @ WEIGHTS) @ WEIGHTS / 16, [X], TARGETS)


@pytest.mark.parametrize(
    ("settings", "binary"), [((), "vulkan shaders"), (("minimal",), "vulkan shaders (minimal)")]
)
def test_auto_takes_a_gpu_with_the_binary_that_fits(model, settings, binary):
    assert model.run(disguised(*settings)) == ("vulkan:0", binary, "")


def test_auto_passes_over_a_software_device(model):
    assert model.run({})[::2] == ("cpu:sse2", "")
    assert "it is the CPU" in model.devices({})["vulkan:0"]["reason"]


def test_loader_without_a_driver_is_no_warning(model):
    env = {"VK_ICD_FILENAMES": "/nowhere.json"}
    assert model.run(env)[::2] == ("cpu:sse2", "")
    model.call(env, "--device=vulkan").refused("no driver.*mesa-vulkan-drivers")


def test_gfx_target_reaches_a_card_without_rocm_before_opencl(tmp_path):
    model = build(tmp_path, lambda x: x @ WEIGHTS, [X], "--targets=gfx803")
    assert model.run(disguised("discrete"))[0] == "vulkan:0"


def test_software_device_is_the_last_resort(tmp_path):
    model = build(tmp_path, lambda x: x @ WEIGHTS, [X], "--targets=vulkan")
    assert model.run({})[0] == "vulkan:0"


@pytest.mark.parametrize("submission", [1, 2], ids=["while loading", "in the run"])
def test_lost_device_falls_back(model, submission):
    env = disguised("discrete", f"lost={submission}")
    device, _, warnings = model.run(env)
    assert device == "cpu:sse2"
    assert re.search("cannot use vulkan:0: .*the device was lost", warnings)
    model.call(env, "--device=vulkan").refused("the device was lost")


def test_device_without_float64_is_passed_over_with_the_reason(tmp_path):
    model = build(tmp_path, lambda x: x @ np.float64(WEIGHTS), [np.float64(X)], TARGETS)
    device, _, warnings = model.run(disguised("minimal"))
    assert device == "cpu:sse2"
    assert "float64, which this device lacks" in warnings


def test_run_is_one_command_buffer_that_is_recorded_once(model):
    calls = count_calls(model, flags=["--repeat=5"])
    assert (calls["record"], calls["submit"], calls["copy"]) == (1, 5, 0)


def test_discrete_card_is_staged_within_that_command_buffer(model):
    once, often = (count_calls(model, "discrete", flags=[f"--repeat={n}"]) for n in (1, 5))
    assert once["copy"] >= 3
    assert often - once == Counter(submit=4)


def test_barriers_stand_only_between_dependent_kernels(tmp_path_factory):
    def count_barriers(function):
        values = [draw.floats(40, 40) for _ in range(6)]
        calls = count_calls(build(tmp_path_factory.mktemp("model"), function, values, TARGETS))
        assert calls["dispatch"] == len(values)
        return calls["barrier"]

    apart = count_barriers(lambda *xs: [x @ x for x in xs])
    assert count_barriers(lambda *xs: functools.reduce(tf.matmul, xs, xs[0])) == apart + 5


@pytest.mark.parametrize("settings", [(), ("minimal", "discrete")], ids=["tuned", "minimal"])
def test_many_tensors_share_few_allocations_and_overflow_the_push_constants(tmp_path, settings):
    values = [draw.floats(5, 3) for _ in range(20)]
    specs = [tf.TensorSpec([None, None])] * len(values)
    graph = trace(lambda *xs: sum(xs[1:], xs[0]), specs)
    tfaot(graph.save(tmp_path / "model.pb"), TARGETS, "-o", tmp_path / "model").succeeded()
    inputs = graph.feed(*values)
    calls = count_calls(Model(tmp_path / "model", inputs, graph.evaluate(inputs)), *settings)
    assert calls["allocate"] <= 3


def test_grid_beyond_the_limit_is_dispatched_in_pieces(tmp_path):
    x = draw.ints(64 * 65536 + 1, high=100, dtype="int32")
    assert count_calls(build(tmp_path, tf.square, [x], TARGETS), "minimal")["dispatch"] == 2


@pytest.mark.slow
def test_long_work_is_cut_for_the_watchdog(tmp_path):
    values = [draw.floats(1536, 1024), draw.floats(1024, 1024)]
    model = build(tmp_path, tf.matmul, values, TARGETS)
    assert count_calls(model)["submit"] == 2
    assert count_calls(model, "discrete")["submit"] == 1


def test_pipelines_are_cached_on_disk(model, tmp_path):
    env = {"TFAOT_CACHE": str(tmp_path)}
    assert count_calls(model, env=env)["cold"] == 1
    assert count_calls(model, env=env)["warm"] == 1
    [entry] = (tmp_path / "vulkan").iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert count_calls(model, env=env)["cold"] == 1


def test_loop_that_lavapipe_ends_early_is_an_error(tmp_path):
    model = build(tmp_path, lambda a: tf.linalg.qr(a)[1], [draw.floats(200, 70)], TARGETS)
    model.call({}, "--device=vulkan").refused("ends a kernel's loops after 65,535 iterations")


def test_profile_and_self_test(model):
    command = ROOT / "tools/on-lavapipe", model.artifact, "--json"
    profile = execute(*command, "--device=vulkan", "--bench=2", "--profile").json()["profile"]
    assert len(profile) == 2
    assert all(row["ms"] > 0 for row in profile)
    verdicts = {d["name"]: d["verdict"] for d in execute(*command, "--self-test").json()["devices"]}
    assert verdicts["vulkan:0"] == "agrees"


def random_bits(dtype, count=20_000):
    rng = np.random.default_rng(np.dtype(dtype).itemsize)
    return np.frombuffer(rng.bytes(2 * count * np.dtype(dtype).itemsize), dtype).reshape(2, count)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_division_and_square_root_are_correctly_rounded(tmp_path, dtype):
    tiny = np.finfo(dtype).tiny
    special = dtype([0, -0.0, 1, 3, 4, -6, np.inf, -np.inf, np.nan, tiny, np.finfo(dtype).max])
    pairs = np.stack(np.meshgrid(special, special)).reshape(2, -1)
    with np.errstate(all="ignore"):
        x, y = values = np.concatenate([pairs, random_bits(dtype)], 1)
        values[abs(values) < tiny] *= 0
        wanted = {"out0": x / y, "out1": np.sqrt(x)}
        wanted["out0"][abs(wanted["out0"]) < tiny] *= 0
    model = build(tmp_path, lambda x, y: [x / y, tf.sqrt(x)], [x, y], "--targets=vulkan")
    for name, found in LAVAPIPE.run(model.artifact, model.inputs, wanted).items():
        np.testing.assert_array_equal(found, wanted[name])
        assert (np.signbit(found) == np.signbit(wanted[name]))[~np.isnan(found)].all()


@pytest.mark.parametrize("dtype", [np.int64, np.uint64, np.int16, np.uint8])
def test_integers_of_every_width_need_no_feature(tmp_path, dtype):
    def arithmetic(x, y, bits):
        divisor = tf.maximum(tf.bitwise.right_shift(y, bits), 1)
        shifts = [tf.bitwise.left_shift(x, bits), divisor]
        single = tf.cast(tf.bitwise.right_shift(x, bits), tf.float32)
        back = tf.cast(single / 2, dtype)
        return [x + y, x * y, x // divisor, x % divisor, x < y, *shifts, single, back]

    x, y = random_bits(dtype)
    bits = dtype(np.arange(len(x)) % (8 * x.itemsize))
    model = build(tmp_path, arithmetic, [x, y, bits], "--targets=vulkan")
    for name, found in MINIMAL_VULKAN.run(model.artifact, model.inputs, model.expected).items():
        np.testing.assert_array_equal(found, model.expected[name])


@pytest.mark.parametrize("device", [LAVAPIPE, MINIMAL_VULKAN], ids=lambda device: device.format)
def test_identities_of_real_numbers_are_not_applied_to_nan_and_infinity(tmp_path, device):
    def identities(x):
        return [
            x * 0,
            x - x,
            x + (-x),
            x / x,
            x + 1 - x,
            x * 0 + 1,
            tf.equal(x, x),
            x <= x,
            ~(x < 1),
        ]

    x = np.float32([np.nan, np.inf, -np.inf, 0, -2, 1e30])
    model = build(tmp_path, identities, [x], "--targets=vulkan")
    for name, found in device.run(model.artifact, model.inputs, model.expected).items():
        np.testing.assert_array_equal(found, model.expected[name], name)


def test_byte_that_wraps_around_is_an_index(tmp_path):
    table, x = draw.ints(256, high=255, dtype="uint8"), np.arange(256, dtype=np.uint8)
    model = build(
        tmp_path, lambda t, x: tf.gather(t, tf.cast(x * 4, tf.int32)), [table, x], TARGETS
    )
    assert model.run({}, "--device=vulkan")[0] == "vulkan:0"


def test_extracted_shaders_are_valid_for_vulkan_1_0(headline, tmp_path):
    tfaot("extract", headline, "-o", tmp_path).succeeded()
    assert list(tmp_path.glob("vulkan.minimal.*.spv"))
    for shader in tmp_path.glob("vulkan*.spv"):
        execute("spirv-val", "--target-env", "vulkan1.0", shader).succeeded()


@pytest.mark.parametrize("family", radv.FAMILIES)
def test_radv_spills_nothing(example, tmp_path, family):
    files = radv.compile_shaders(example, tmp_path)
    shaders = radv.compile_for(family, files)
    assert len(shaders) == len(files) > 0
    assert [shader.kernel for shader in shaders if shader.spills] == []


def test_large_product_is_mostly_multiply_adds_on_polaris(tmp_path):
    graph = trace(tf.matmul, [tf.TensorSpec([2048, 2048])] * 2)
    files = radv.compile_shaders(graph.save(tmp_path / "model.pb"), tmp_path)
    [shader] = radv.compile_for("polaris10", files)
    assert shader.main_loop_share() >= 0.8
