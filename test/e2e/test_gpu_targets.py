"""Every sm and gfx target, most of which no simulator covers, and the manual's tables of them."""

import re
import shutil
from pathlib import Path

import pytest
import tensorflow as tf

from harness.binaries import PTXAS, check_binary, compile_binaries, gpu_targets, target_products
from harness.commands import ROOT, execute, tfaot
from harness.devices import KNOWN_DEVICES
from harness.graphs import trace

needs_ptxas = pytest.mark.skipif(not PTXAS, reason="tools/setup could not fetch ptxas")
TARGETS = gpu_targets()
LIBCLC = Path("/usr/lib/clc/polaris10-amdgcn-mesa-mesa3d.bc")


def elementary_functions(*operands):
    unary = [tf.exp, tf.math.expm1, tf.tanh, tf.math.log, tf.math.log1p, tf.math.erf, tf.math.erfc]
    unary += [tf.sin, tf.cos, tf.sqrt, tf.math.rsqrt, tf.round]
    binary = [tf.pow, tf.math.floormod, tf.divide]
    return [[f(x) for f in unary] + [f(x, x[::-1]) for f in binary] for x in operands]


@pytest.fixture(scope="module")
def example_binaries(tmp_path_factory):
    model = ROOT / "examples/shapes/model.pb"
    return compile_binaries(model, TARGETS, tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="module")
def math_binaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("math")
    specs = [tf.TensorSpec([1000], dtype) for dtype in (tf.float32, tf.float64)]
    model = trace(elementary_functions, specs).save(folder / "model.pb")
    return compile_binaries(model, TARGETS, folder)


@pytest.mark.parametrize(
    "target",
    [pytest.param(target, marks=[needs_ptxas] if "sm_" in target else []) for target in TARGETS],
)
def test_target_has_no_spill_scratch_call_or_undefined_symbol(
    example_binaries, math_binaries, target
):
    check_binary(example_binaries[target])
    check_binary(math_binaries[target])


@pytest.mark.skipif(not (shutil.which("clang-15") and LIBCLC.exists()), reason="Clover needs both")
def test_source_takes_no_scratch_when_compiled_as_by_clover(example_binaries):
    source = example_binaries["gfx803"].with_name("opencl-c.cl")
    flags = "--target=amdgcn-mesa-mesa3d -mcpu=polaris10 -cl-std=CL1.1 -O2 -w -nogpulib -S -o -"
    library = "-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC
    code = execute("clang-15", *flags.split(), *library, source).succeeded().stdout
    assert set(re.findall(r"; ScratchSize: (\d+)", code)) == {"0"}
    assert max(map(int, re.findall(r"; NumVgprs: (\d+)", code))) <= 128  # two waves for each SIMD


# tfaot's own formulas would pass every other test. They use neither of these two instructions.
def test_amd_math_comes_from_ocml(math_binaries):
    code = execute("llvm-objdump-22", "--disassemble", math_binaries["gfx803"]).succeeded().stdout
    assert "v_trig_preop_f64" in code


def test_nvidia_math_comes_from_libdevice(math_binaries):
    [file] = re.findall("TFAOT_LIBDEVICE:.*=(.*)", (ROOT / "build/CMakeCache.txt").read_text())
    if not Path(file).exists():
        pytest.skip("tools/setup could not fetch libdevice")
    assert "ex2.approx" in math_binaries["sm_86"].read_text()


def notes_of(example, *flags):
    return re.findall(r"note: .*", tfaot(example, *flags, cwd=example.parent).succeeded().stderr)


def test_one_line_names_the_targets_without_a_ptxas(example):
    [note] = notes_of(example, "--targets=sm_50,sm_86", "--ptxas=none")
    assert re.search("only PTX .* sm_50, sm_86,.* no ptxas", note)


@needs_ptxas
def test_one_line_names_the_targets_that_ptxas_lacks(example):
    [note] = notes_of(example, "--targets=sm_30,sm_35,sm_86", f"--ptxas={PTXAS}")
    assert re.findall(r"sm_\d+", note) == ["sm_30", "sm_35"]


def test_ptx_that_ptxas_rejects_is_an_error(example, tmp_path):
    ptxas = tmp_path / "ptxas"
    ptxas.write_text("#!/bin/sh\necho 'line 9: unknown instruction' >&2\nexit 255\n")
    ptxas.chmod(0o755)
    done = tfaot(example, "--targets=sm_86", f"--ptxas={ptxas}", cwd=tmp_path)
    done.refused("sm_86: line 9: unknown instruction.*--ptxas=none")
    assert not (tmp_path / "model").exists()


def test_manual_lists_every_gpu_target_and_how_far_it_is_tested():
    simulated = {device.target for device in KNOWN_DEVICES if device.is_simulated}
    products = target_products()
    expected = [
        f"| `{name}` | {products[name]} | {'simulator' if name in simulated else 'compiled'} |"
        for name in TARGETS
    ]
    manual = (ROOT / "docs/targets.md").read_text()
    assert re.findall(r"^\| `(?:gfx|sm_)\w+` \|.*", manual, re.MULTILINE) == expected


def test_each_gpu_gets_the_plan_that_it_would_get_alone(tmp_path):
    """Few results of many terms: a large GPU splits the sum further than a small one."""
    specs = [tf.TensorSpec([64, 4096]), tf.TensorSpec([4096, 64])]
    model = trace(tf.matmul, specs).save(tmp_path / "model.pb")
    codes = {}
    for targets in ["sm_53"], ["sm_90"], ["sm_53", "sm_90"]:
        for target, file in compile_binaries(model, targets, tmp_path).items():
            assert codes.setdefault(target, file.read_text()) == file.read_text()
    assert codes["sm_53"].count(".entry") < codes["sm_90"].count(".entry")
