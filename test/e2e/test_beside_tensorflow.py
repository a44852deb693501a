"""A library's GPU driver shares the process with TensorFlow, which exports another LLVM."""

import sys

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import execute, tfaot
from harness.compare import assert_match
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
WEIGHTS = draw.floats(256, 256)
X = draw.floats(96, 256)  # With the weights, enough work for auto to look for a GPU.

# Each argument is a step. Every driver of the machine is loaded, and PoCL compiles the kernels.
SCRIPT = """import sys, numpy, tfaot
models = []
for step in sys.argv[1:]:
    if step == "tensorflow":
        import tensorflow
    elif step == "run":
        numpy.save("y.npy", models[-1](numpy.load("x.npy")))
    else:
        models.append(tfaot.load("./model.so", device=step))
        print(models[-1].device)
"""
ALLOCATOR = "void __libc_free(void *); void free(void *block) { __libc_free(block); }"


def product():
    return trace(lambda x: x @ WEIGHTS, [tf.TensorSpec(X.shape)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    model = product().save(folder / "model.pb")
    tfaot(
        model, "--targets=vulkan,opencl,x86-64-sse2", "--emit=shared", "-o", folder / "model.so"
    ).succeeded()
    np.save(folder / "x.npy", X)
    return folder


def play(folder, *steps, **env):
    (folder / "y.npy").unlink(missing_ok=True)
    env = {"POCL_KERNEL_CACHE": "0", **env}
    return execute(sys.executable, "-c", SCRIPT, *steps, cwd=folder, env=env)


def devices_of_right_run(folder, *steps, **env):
    done = play(folder, *steps, "run", **env).succeeded()
    assert_match({"out0": np.load(folder / "y.npy")}, product().evaluate({"in0": X}))
    return done.stdout.split()


def test_opencl_works_when_tensorflow_is_loaded_first(folder):
    assert devices_of_right_run(folder, "tensorflow", "auto", "opencl") == ["cpu:sse2", "opencl:0"]


def test_vulkan_works_when_tensorflow_is_loaded_first(folder):
    assert devices_of_right_run(folder, "tensorflow", "vulkan") == ["vulkan:0"]


def test_clover_loads_safely_after_tensorflow(folder):
    env = {"OCL_ICD_VENDORS": "mesa.icd", "LP_CL": "1"}
    assert devices_of_right_run(folder, "tensorflow", "auto", **env) == ["cpu:sse2"]


def test_replaced_malloc_is_refused_with_advice_that_works(folder):
    (folder / "heap.c").write_text(ALLOCATOR)
    execute("gcc", "-shared", "-fPIC", "heap.c", "-o", "heap.so", cwd=folder).succeeded()
    env = {"LD_PRELOAD": str(folder / "heap.so")}
    refusal = play(folder, "tensorflow", "auto", "opencl", **env)
    assert refusal.stdout.split() == ["cpu:sse2"]
    assert "libtensorflow_framework" in refusal.stderr
    assert "open the device before that library is loaded" in refusal.stderr
    # `auto` loads the drivers and compiles nothing, which leaves that until after the import.
    steps = "auto", "tensorflow", "opencl"
    assert devices_of_right_run(folder, *steps, **env) == ["cpu:sse2", "opencl:0"]
