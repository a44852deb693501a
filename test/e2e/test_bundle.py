"""The bundle that takes the conformance suite to a machine with a GPU."""

import json
import re
import shutil
import sys
import tarfile
import zipapp
import zlib

import keras
import numpy as np
import pytest

from bench import models
from bench.run_bundle import CONTENTS, UNFINISHED, best_devices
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
    assert re.search(r"\[Vulkan on the CPU\] .+\n  (\d+) of \1 cases pass", report)


@pytest.mark.parametrize("device", SIMULATED, ids=lambda device: device.name)
def test_simulator_is_labelled_as_one(bundle, device):
    report = run(bundle, device.flag, under=device.launcher()).succeeded().stdout
    assert re.findall(r"\[(.*?)\]", report) == ["SIMULATOR, not hardware"]


def altered(bundle, folder, alter):
    """A copy, after `alter` has changed the unpacked contents and their index."""
    shutil.unpack_archive(bundle, folder / "outer", "zip")
    shutil.unpack_archive(folder / "outer" / CONTENTS, contents := folder / "contents")
    index = json.loads((contents / "index.json").read_text())
    alter(contents, index)
    (contents / "index.json").write_text(json.dumps(index))
    with tarfile.open(folder / "outer" / CONTENTS, "w:xz", preset=0) as tar:
        tar.add(contents, ".")
    zipapp.create_archive(folder / "outer", folder / "suite")
    return folder / "suite"


def test_wrong_number_and_missing_refusal_are_reported(bundle, tmp_path):
    def alter(contents, index):
        first, *_, last = (run for run in index["runs"] if not run["refusal"])
        outputs = next(iter(first["cases"].values()))
        file = contents / next(iter(outputs.values()))["values"]
        values = np.load(file)
        values.flat[0] = np.nextafter(values.flat[0], np.float32(9))  # A gather is exact.
        np.save(file, values)
        last["refusal"] = "out of range"

    done = run(altered(bundle, tmp_path, alter), "--device=cpu")
    assert done.status == 1
    assert re.search(r"FAILED .*: .* has .* at element 0, but TensorFlow gives", done.stdout)
    assert re.search(r"FAILED .*: expected an error", done.stdout)


def test_cases_that_outlast_the_limit_are_counted_and_do_not_pass(bundle, tmp_path):
    def alter(contents, index):
        # Only the first artifact is asked for the devices.
        for entry in index["runs"][1:]:
            (contents / entry["artifact"]).write_text("#!/bin/sh\nexec sleep 100000\n")

    done = run(altered(bundle, tmp_path, alter), "--device=cpu", "--minutes=0.05")
    assert done.status == UNFINISHED
    assert "FAILED" not in done.stdout
    assert re.search("time ran out", done.stdout + done.stderr)


def test_only_one_card_of_each_model_is_tested(monkeypatch):
    monkeypatch.delenv("TFAOT_SIMULATE", raising=False)
    machine = {"cuda:0": "A", "cuda:1": "A", "amd:0": "B", "vulkan:0": "A, on Vulkan"}
    machine |= {"opencl:0": "A", "cpu:avx2": "C"}
    devices = [{"name": n, "description": d, "reason": None} for n, d in machine.items()]
    assert {device["name"] for device in best_devices(devices)} == {"cuda:0", "amd:0", "vulkan:0"}
    assert [device["name"] for device in best_devices(devices[4:])] == ["opencl:0"]


def test_periodic_weights_compress_but_differ_between_columns_and_nearby_rows():
    def build(_):
        return keras.Sequential([keras.Input((None, None, 128)), keras.layers.Conv2D(16, 3)])

    recipe = models.repeating(models.Recipe(build, models.draw_image))
    rows = recipe.build(np.random.default_rng(0)).weights[0].numpy().reshape(-1, 16)
    assert len(zlib.compress(rows.tobytes())) < rows.nbytes / 10
    assert np.unique(rows, axis=1).shape == rows.shape
    for distance in 1, 3, 4, 16, 64, 128, 3 * 128:
        assert (rows[distance:] != rows[:-distance]).all()


def test_device_that_is_absent_does_not_pass(bundle):
    run(bundle, "--device=cuda:7").refused("no such device")


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    file = tmp_path_factory.mktemp("product") / "suite"
    flags = ["--targets=gfx803,sm_86,x86-64-sse2", "--only=product-49x"]
    execute(ROOT / "bench/bundle", file, *flags).succeeded()
    return file


def test_gemm_is_timed_alone_if_pytorch_is_broken(product, tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('no libcudnn')")
    under = ["env", f"PYTHONPATH={tmp_path}"]
    report = run(product, "--device=cpu", "--time-cpu", under=under).succeeded().stdout
    assert "not compared with PyTorch: OSError: no libcudnn" in report
    assert re.search(r"product-49x4608x512: [\d.]+ ms, \d+ GFLOP/s, not checked", report)
    assert re.search(r'x512-tuner: \d+ schedules save .*\n +{"format_version"', report)


@pytest.mark.parametrize("device", SIMULATED, ids=lambda device: device.name)
def test_gemm_is_not_timed_on_a_simulator(product, device):
    report = run(product, device.flag, "--time-cpu", under=device.launcher()).succeeded().stdout
    assert "not compared with PyTorch: it is no real GPU" in report
    assert "GFLOP/s" not in report
