"""An executable survives a driver that crashes at startup, and detects its own corruption."""

import re
import shutil
from itertools import product

import numpy as np
import pytest

from harness.commands import ROOT, execute, tfaot
from harness.compare import assert_match
from harness.devices import SIMULATORS
from harness.draw import Draw
from harness.models import build

draw = Draw()
WEIGHTS = draw.floats(256, 256)
X = draw.floats(96, 256)  # With the weights, enough work for auto to take a GPU.
LAUNCHERS = {"linux": [], "windows": [ROOT / "tools/under-wine"]}
CRASHED = "its driver crashed while starting"

CRASH_IN_A_THREAD = """#include <pthread.h>
void *crash(void *null) { return *(void **)null; }
__attribute__((constructor)) void start() {
  pthread_t thread;
  pthread_create(&thread, 0, crash, 0);
  sleep(600);
}"""
CRASHES = {
    "bad address": "__attribute__((constructor)) void start() { *(volatile int *)0 = 0; }",
    "bad instruction": "__attribute__((constructor)) void start() { __builtin_trap(); }",
    "another thread": CRASH_IN_A_THREAD,
    "abort": "__attribute__((constructor)) void start() { abort(); }",
    "exit": "__attribute__((constructor)) void start() { exit(0); }",
    "endless recursion": "__attribute__((constructor)) void start() { start(); }",
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    flags = "--targets=sm_86,gfx803,x86-64-sse2", "--ptxas=none"
    return build(tmp_path_factory.mktemp("model"), lambda x: x @ WEIGHTS, [X], *flags)


def install_drivers(folder, crash="bad address"):
    """Returns the environment of a machine whose every driver crashes when it is loaded."""
    (folder / "crash.c").write_text(CRASHES[crash])
    execute("gcc", "-shared", "-fPIC", "-w", "crash.c", "-o", "crash.so", cwd=folder).succeeded()
    for name in "libcuda.so.1", "libhsa-runtime64.so.1":
        shutil.copy(folder / "crash.so", folder / name)
    (folder / "crash.icd").write_text(f"{folder}/crash.so\n")
    return {"LD_LIBRARY_PATH": str(folder), "OCL_ICD_VENDORS": str(folder)}


@pytest.mark.parametrize("crash", CRASHES)
def test_auto_skips_each_driver_that_crashes(model, crash, tmp_path):
    device, _, warnings = model.run(install_drivers(tmp_path, crash))
    assert device == "cpu:sse2"
    assert re.findall(rf"cannot use (\w+): {CRASHED}", warnings) == ["cuda", "amd", "opencl"]


def test_only_the_card_that_crashes_on_its_binary_is_skipped(model):
    env = {
        "LD_LIBRARY_PATH": str(SIMULATORS),
        "TFAOT_SIMULATE": "sm_86,sm_86,gfx803",
        "TFAOT_SIMULATE_FAULT": "crashed-load",
    }
    _, _, warnings = model.run(env)
    assert re.findall(rf"cannot use (\S+): {CRASHED}", warnings) == ["cuda:0", "cuda:1", "amd:0"]


def test_named_device_is_refused(model, tmp_path):
    model.call(install_drivers(tmp_path), "--device=opencl").refused(f"opencl: {CRASHED}")


def test_list_devices_and_self_test_report_the_crash(model, tmp_path):
    env = install_drivers(tmp_path)
    assert CRASHED in model.devices(env)["opencl"]["reason"]
    execute(model.artifact, "--self-test", env=env).refused("failed on cuda, amd, opencl")


def test_restart_works_when_started_through_the_dynamic_loader(model, tmp_path):
    words = "/lib64/ld-linux-x86-64.so.2", model.artifact, "--bench=1"
    assert CRASHED in execute(*words, env=install_drivers(tmp_path)).succeeded().stderr


def test_piped_input_is_not_lost(model, tmp_path):
    np.save(tmp_path / "x.npy", X)
    words = "sh", "-c", 'cat x.npy | "$0" /dev/stdin -o y.npy', model.artifact
    execute(*words, cwd=tmp_path, env=install_drivers(tmp_path)).succeeded()
    assert_match({"out0": np.load(tmp_path / "y.npy")}, model.expected)


@pytest.fixture(scope="module")
def sealed(model):
    """For each system, an executable's bytes."""

    def make(system):
        artifact = model.artifact.with_name(f"{system}.exe")
        flags = "--targets=opencl-c,x86-64-sse2", f"--os={system}", "-o", artifact
        tfaot(model.artifact.with_suffix(".pb"), *flags).succeeded()
        execute(*LAUNCHERS[system], artifact, "--self-test", "--device=cpu").succeeded()
        return artifact.read_bytes()

    return {system: make(system) for system in LAUNCHERS}


CONTENTS = {
    "weights": WEIGHTS[200, :4].tobytes(),
    "manifest and GPU code": b"contract_0",
    "code": bytes.fromhex("0fa2"),  # cpuid
    "constants": b"its driver crashed",
}


@pytest.mark.parametrize(
    ("system", "part"), [*product(["linux"], CONTENTS), *product(["windows"], list(CONTENTS)[:3])]
)
def test_self_test_notices_one_wrong_bit(sealed, system, part, tmp_path):
    damaged = bytearray(sealed[system])
    damaged[damaged.index(CONTENTS[part])] ^= 1
    (artifact := tmp_path / "model.exe").write_bytes(damaged)
    artifact.chmod(0o755)
    execute(*LAUNCHERS[system], artifact, "--self-test").refused(f"damaged in its {part};")


def test_inspect_does_not_read_past_the_end_of_an_archive(model, tmp_path):
    library = tmp_path / "model.a"
    tfaot(model.artifact.with_suffix(".pb"), "--emit=static", "-o", library).succeeded()
    library.write_bytes(library.read_bytes()[:20_000])
    tfaot("inspect", library).refused("cut short")


def test_inspect_reports_truncation(sealed, tmp_path):
    (tmp_path / "model").write_bytes(sealed["linux"][:100_000])
    tfaot("inspect", tmp_path / "model").refused("cut short")
