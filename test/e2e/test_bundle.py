"""The bundle that takes the conformance suite to a machine with a GPU."""

import json
import re
import shutil
import sys
import zipapp

import numpy as np
import pytest

from harness.commands import ROOT, execute
from harness.devices import DEVICES

SIMULATED = [device for device in DEVICES if device.name in ("cuda:sm_86", "amd:gfx803")]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    file = tmp_path_factory.mktemp("bundle") / "suite"
    flags = ["--targets=gfx803,sm_86,x86-64-sse2", "--only=gathers."]
    execute(ROOT / "bench/bundle", file, *flags).succeeded()
    return file


def run(bundle, *flags, under=()):
    """Without site packages, so that NumPy is out of reach."""
    return execute(*under, sys.executable, "-I", "-S", bundle, *flags)


def test_reports_on_each_usable_device(bundle):
    report = run(bundle).succeeded().stdout
    assert re.search(r"^cpu:sse2 \[CPU\] .+\n  (\d+) of \1 cases pass", report, re.MULTILINE)
    assert re.search(r"\[OpenCL on the CPU\] .+\n  (\d+) of \1 cases pass", report)


@pytest.mark.parametrize("device", SIMULATED, ids=lambda device: device.name)
def test_simulator_is_not_passed_off_as_hardware(bundle, device):
    report = run(bundle, device.flag, under=device.launcher()).succeeded().stdout
    assert re.findall(r"\[(.*?)\]", report) == ["SIMULATOR, not hardware"]


def test_wrong_number_and_missing_refusal_are_reported(bundle, tmp_path):
    copy = tmp_path / "contents"
    shutil.unpack_archive(bundle, copy, "zip")
    index = json.loads((copy / "index.json").read_text())
    first, *_, last = (run for run in index["runs"] if not run["refusal"])
    case, outputs = next(iter(first["cases"].items()))
    file = copy / next(iter(outputs.values()))
    np.save(file, np.load(file) * np.float32(1.001))
    last["refusal"] = "out of range"
    (copy / "index.json").write_text(json.dumps(index))
    zipapp.create_archive(copy, tmp_path / "suite")

    done = run(tmp_path / "suite", "--device=cpu")
    assert done.status == 1
    assert re.search(rf"FAILED {first['artifact']} {case}: .* has .*TensorFlow gives", done.stdout)
    assert re.search(rf"FAILED {last['artifact']} .*: expected an error", done.stdout)


def test_device_that_is_absent_does_not_pass(bundle):
    run(bundle, "--device=cuda:7").refused("no such device")


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    file = tmp_path_factory.mktemp("product") / "suite"
    flags = ["--targets=gfx803,sm_86,x86-64-sse2", "--only=product-49x"]
    execute(ROOT / "bench/bundle", file, *flags).succeeded()
    return file


def test_product_is_timed_alone_where_pytorch_is_broken(product, tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('no libcudnn')")
    under = ["env", f"PYTHONPATH={tmp_path}"]
    report = run(product, "--device=cpu", "--time-cpu", under=under).succeeded().stdout
    assert "not compared with PyTorch: OSError: no libcudnn" in report
    assert re.search(r"product-49x4608x512: [\d.]+ ms, \d+ GFLOP/s, not checked", report)


@pytest.mark.parametrize("device", SIMULATED, ids=lambda device: device.name)
def test_product_is_not_timed_on_a_simulator(product, device):
    report = run(product, device.flag, "--time-cpu", under=device.launcher()).succeeded().stdout
    assert "not compared with PyTorch: it is no real GPU" in report
    assert "GFLOP/s" not in report
