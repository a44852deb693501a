"""Compatibility with OpenCL drivers, mainly those of the simulated Haswell machine."""

import os
import re

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import REFUSED, ROOT, run_artifact
from harness.compare import assert_match
from harness.draw import Draw
from harness.haswell import Haswell, planned_bytes
from harness.models import build

draw = Draw()
WEIGHTS = draw.floats(256, 256)
X = draw.floats(96, 256)  # With the weights, enough work for auto to take a GPU.
WITH_CPU = "--targets=opencl,x86-64-sse2"
SOURCE = "opencl-c source"


@pytest.fixture
def machine(tmp_path):
    return Haswell(tmp_path / "log")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return build(tmp_path_factory.mktemp("model"), lambda x: x @ WEIGHTS, [X], WITH_CPU)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """It is quick to build and to interpret."""
    return build(tmp_path_factory.mktemp("small"), lambda x: x + x, [X[:4]], "--targets=opencl")


@pytest.fixture(scope="module")
def spir_only(tmp_path_factory):
    return build(tmp_path_factory.mktemp("spir"), lambda x: x + x, [X[:4]], "--targets=spir")


@pytest.mark.parametrize("device", ["auto", "opencl"])
def test_finds_the_gpu_past_an_empty_and_a_broken_platform(model, machine, device):
    assert model.run(machine.env(), f"--device={device}") == ("opencl:0", SOURCE, "")
    assert machine.builds() == ["gpu source"]


def test_allocates_only_the_weights_the_arena_and_the_input(model, machine):
    model.run(machine.env())
    status_word = 4
    assert machine.peak_bytes() == sum(planned_bytes(model.artifact)) + X.nbytes + status_word


def test_broken_compiler_is_quoted_for_each_format(small, machine):
    done = small.call(machine.env(), "--device=opencl:1")
    assert done.status == REFUSED
    assert re.search("C does not build.*_kernel.h.*SPIR does not build.*no SPIR-V", done.stderr)


def test_float64_model_skips_a_gpu_without_fp64(tmp_path, machine):
    wide = build(tmp_path, lambda x: x @ WEIGHTS.astype("f8"), [X.astype("f8")], WITH_CPU)
    reason = "the model computes in float64, which this device lacks"
    assert wide.devices(machine.env())["opencl:0"]["reason"] == reason
    device, _, warnings = wide.run(machine.env())
    assert device == "cpu:sse2"
    assert reason in warnings
    wide.call(machine.env(), "--device=opencl:0").refused(reason)


def test_allocation_that_fails_at_first_use_falls_back_to_the_cpu(model, machine):
    env = machine.env(TFAOT_SIMULATE_FAULT="out-of-memory")
    device, _, warnings = model.run(env)
    assert device == "cpu:sse2"
    assert "the device is out of memory" in warnings
    model.call(env, "--device=opencl:0").refused("out of memory")


def test_tensor_beyond_the_allocation_limit_falls_back_to_the_cpu(tmp_path, machine):
    def spread(x, size):
        return tf.cumsum(tf.fill(size, x), axis=1)[:, -1]

    large = build(tmp_path, spread, [np.float32(1), np.int32([2, 2])], WITH_CPU)
    side = 2**14 + 1  # Just over 1 GiB.
    done = large.call(machine.env(), inputs={**large.inputs, "in1": np.int32([side, side])})
    assert done.json()["device"] == "cpu:sse2"
    assert f"a buffer of {4 * side * side} bytes is needed" in done.stderr
    assert (np.load(tmp_path / "out.npy") == side).all()


def test_goes_through_the_formats_until_one_has_kernels_that_fit(tmp_path, machine):
    in_large_groups = build(tmp_path, lambda x: x + x, [np.resize(X, 50_001)], "--targets=opencl")
    _, binary, warnings = in_large_groups.run(machine.env("haswell-boastful"))
    assert binary == f"{SOURCE} (minimal)"
    assert machine.builds() == ["gpu spirv"] * 2 + ["gpu spir"] * 2 + ["gpu source"] * 2
    assert "from the SPIR (status -46); went on to OpenCL C" in warnings


def test_beignet_gets_spir_when_there_is_nothing_else(spir_only, machine):
    assert spir_only.run(machine.env("haswell-1.1")) == ("opencl:0", "spir32 bitcode", "")
    spir_only.call(machine.env(), "--device=opencl:0").refused("could not create the kernel")


def test_amd_driver_gets_the_source_although_it_claims_spir(small, machine):
    assert small.run(machine.env("polaris-orca")) == ("opencl:0", SOURCE, "")
    assert machine.builds() == ["gpu source"]


@pytest.mark.parametrize("driver", ["polaris-rocm", "polaris-rusticl"])
def test_suggested_environment_variable_makes_the_card_appear(small, machine, driver):
    refusal = small.call(machine.env(driver), "--device=opencl")
    [(variable, value)] = re.findall(r"lists no device \(.*? set (\w+)=(\w+)", refusal.stderr)
    assert variable in small.devices(machine.env(driver))["opencl"]["reason"]
    assert small.run(machine.env(driver, **{variable: value}))[0] == "opencl:0"
    assert "opencl" not in small.devices(machine.env(driver, **{variable: value}))


def test_rusticl_without_devices_is_named_in_the_error(small):
    done = small.call({"OCL_ICD_VENDORS": "rusticl.icd"}, "--device=opencl")
    done.refused("rusticl lists no device.*RUSTICL_ENABLE=radeonsi")
    assert "install" not in done.stderr


def test_faulty_optimization_of_pocl_7_is_turned_off(small, machine):
    assert small.run(machine.env("haswell-pocl7"))[0] == "opencl:0"


def test_llvmpipe_is_refused(small):
    env = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}
    small.call(env, "--device=opencl").refused("llvmpipe ends loops.*--device=cpu")


def test_pocl_and_oclgrind_take_spir(spir_only):
    assert spir_only.run({})[1] == "spir64 bitcode"
    for forced in "", "spir32":
        under = ["env", f"TFAOT_OPENCL_FORMAT={forced}", ROOT / "tools/under-oclgrind"]
        outputs = run_artifact(
            spir_only.artifact, spir_only.inputs, spir_only.expected, under=under
        )
        assert_match(outputs, spir_only.expected)


@pytest.mark.parametrize(
    ("forced", "reason"),
    [
        ("spir64", "asks for spir64, but this device has addresses of 32 bits"),
        ("spirv32", "its driver takes no SPIR-V"),
        ("ptx", "unknown format 'ptx'"),
    ],
)
def test_forced_format_is_refused_before_the_driver_sees_it(small, machine, forced, reason):
    env = machine.env(TFAOT_OPENCL_FORMAT=forced)
    assert reason in small.devices(env)["opencl:0"]["reason"]
    small.call(env, "--device=opencl:0").refused(reason)


def test_forced_format_must_be_in_the_artifact(spir_only):
    spir_only.call({"TFAOT_OPENCL_FORMAT": "source"}).refused("source, which this artifact lacks")


def test_warm_start_compiles_nothing_and_retries_no_failed_format(small, machine, tmp_path):
    env = machine.env("haswell-boastful", TFAOT_CACHE=str(tmp_path))
    binary = small.run(env)[1]
    assert small.run(env) == ("opencl:0", binary, "")
    assert machine.builds() == ["gpu native"]


def test_cache_tells_drivers_and_artifacts_apart(small, spir_only, machine, tmp_path):
    for case, driver in (small, "haswell"), (small, "haswell-1.1"), (spir_only, "haswell-1.1"):
        case.run(machine.env(driver, TFAOT_CACHE="", XDG_CACHE_HOME=str(tmp_path)))
        assert "gpu native" not in machine.builds()
    assert len(list((tmp_path / "tfaot/opencl").iterdir())) == 3


DAMAGE = {
    "empty": lambda entry: b"",
    "cut short": lambda entry: entry[:-1],
    "wrong size": lambda entry: entry[:16] + b"\x7f" * 8 + entry[24:],
    "wrong bit": lambda entry: entry[:-1] + bytes([entry[-1] ^ 1]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_cache_entry_is_replaced(spir_only, machine, tmp_path, damage):
    env = machine.env("haswell-1.1", TFAOT_CACHE=str(tmp_path))
    spir_only.run(env)
    (entry,) = (tmp_path / "opencl").iterdir()
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    for build_log in ["gpu spir"], ["gpu native"]:
        assert spir_only.run(env)[2] == ""
        assert machine.builds() == build_log


def test_cache_makes_room_by_removing_its_oldest_entries(spir_only, machine, tmp_path):
    (folder := tmp_path / "opencl").mkdir()
    oldest_first = ["notes.txt", "b" * 16, "c" * 16, "a" * 16]
    for time, name in enumerate(oldest_first):
        with (folder / name).open("wb") as file:
            file.truncate(100 << 20)
        os.utime(folder / name, (time, time))
    spir_only.run(machine.env("haswell-1.1", TFAOT_CACHE=str(tmp_path)))
    assert [name for name in oldest_first if not (folder / name).exists()] == ["b" * 16]
    assert len(list(folder.iterdir())) == 4


def test_unwritable_cache_is_ignored(spir_only, machine, tmp_path):
    (tmp_path / "file").touch()  # Unlike permissions, this stops root too.
    env = machine.env("haswell-1.1", TFAOT_CACHE=str(tmp_path / "file"))
    assert spir_only.run(env)[2] == ""


def test_long_launch_is_split_and_gives_the_same_bits(tmp_path, machine):
    product = build(tmp_path, lambda x: x @ x, [draw.floats(1280, 1280)], "--targets=opencl-c")
    product.run({})
    whole = (tmp_path / "out.npy").read_bytes()
    product.run(machine.env())
    assert (tmp_path / "out.npy").read_bytes() == whole

    first, flush, second = machine.events("launch", "flush")[:3]
    _, kernel, _, items = first
    assert flush == ["flush"]
    assert second[:3] == ["launch", kernel, items]
