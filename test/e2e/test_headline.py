"""What `tfaot model.pb --targets=gfx803,sm_86,x86-64` promises."""

import re

import pytest
import tensorflow as tf

from harness.binaries import PTXAS, check_binary, readelf
from harness.commands import HEADLINE_TARGETS, ROOT, execute, run_artifact, tfaot
from harness.compare import assert_match
from harness.devices import DEVICES, WIDE
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
PHOTOS = draw.floats(3, 32, 32, 3, low=0)
SERVED_DEVICES = [
    d
    for d in DEVICES
    if d != WIDE and d.target.startswith(("x86-64", "opencl-c", "gfx803", "sm_86"))
]

GLIBC = {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"}


def run_example(artifact, photos, *flags, under=()):
    return run_artifact(artifact, {"photo": photos}, ["probabilities"], *flags, under=under)


@pytest.fixture(scope="module")
def binaries(headline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("binaries")
    tfaot("extract", headline, "-o", folder).succeeded()
    return folder


def test_example_sees_a_triangle(headline, photo, classify):
    outputs = run_example(headline, photo)
    assert_match(outputs, classify(photo))
    assert ["circle", "square", "triangle", "cross"][
        outputs["probabilities"].argmax()
    ] == "triangle"


@pytest.mark.parametrize("device", SERVED_DEVICES, ids=lambda device: device.name)
def test_matches_tensorflow_on_each_device(headline, classify, device):
    assert_match(device.run(headline, {"photo": PHOTOS}, ["probabilities"]), classify(PHOTOS))


@pytest.mark.parametrize(
    ("cpu", "variant"),
    [("phenom", "sse2"), ("Nehalem", "sse2"), ("SandyBridge", "avx"), ("Haswell", "avx2")],
)
def test_older_cpu_gets_its_best_variant(headline, photo_file, classify, cpu, variant):
    qemu = ["qemu-x86_64", "-cpu", cpu]
    assert_match(run_example(headline, PHOTOS, "--device=cpu", under=qemu), classify(PHOTOS))
    report = execute(*qemu, headline, photo_file, "--device=cpu", "--json").json()
    assert report["device"] == f"cpu:{variant}"


def test_variant_that_the_cpu_lacks_is_refused(headline, photo_file):
    done = execute("qemu-x86_64", "-cpu", "Nehalem", headline, photo_file, "--device=cpu:avx2")
    done.refused("(?i)avx2")


def test_runs_on_the_cpu_where_there_is_no_driver(headline, photo, classify, tmp_path):
    no_drivers = ["env", "-i", f"OCL_ICD_VENDORS={tmp_path}"]
    assert_match(run_example(headline, photo, under=no_drivers), classify(photo))


def test_oclgrind_finds_no_race_or_bad_access(headline, photo, classify):
    outputs = run_example(headline, photo, "--device=opencl", under=[ROOT / "tools/under-oclgrind"])
    assert_match(outputs, classify(photo))


def test_weights_are_stored_once(tmp_path):
    weights = draw.floats(2048, 1024)
    graph = trace(lambda x: tf.matmul(x, weights), [tf.TensorSpec([None, len(weights)])])
    tfaot(
        graph.save(tmp_path / "wide.pb"), f"--targets={HEADLINE_TARGETS}", cwd=tmp_path
    ).succeeded()
    assert weights.nbytes < (tmp_path / "wide").stat().st_size < 1.25 * weights.nbytes


def test_needs_only_glibc(headline):
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", readelf("--dynamic", headline)))
    assert "libc.so.6" in needed
    assert needed <= GLIBC


def test_is_made_with_an_empty_path(example, photo, classify, tmp_path):
    tfaot(example, f"--targets={HEADLINE_TARGETS}", cwd=tmp_path, env={"PATH": ""}).succeeded()
    assert_match(run_example(tmp_path / "model", photo), classify(photo))


def test_gfx803_object_has_no_undefined_symbol_scratch_or_hidden_argument(binaries):
    check_binary(binaries / "gfx803.hsaco")


@pytest.mark.skipif(not PTXAS, reason="tools/setup could not fetch ptxas")
def test_ptxas_accepts_the_ptx_and_a_cubin_is_carried(binaries, tmp_path):
    assert ".entry" in (binaries / "sm_86.ptx").read_text()
    execute(PTXAS, "-arch=sm_86", binaries / "sm_86.ptx", "-o", tmp_path / "out.cubin").succeeded()
    assert (binaries / "sm_86.cubin").read_bytes().startswith(b"\x7fELF")
