"""Compatibility with the oldest 32-bit PCs and their C library."""

import re

import numpy as np
import tensorflow as tf

from harness.commands import compile_model, execute, run_artifact
from harness.graphs import trace

# It sends its messages to a file. The streams of glibc 2.0 have no wide characters.
DRIVER = """#include <stdio.h>
#include <wchar.h>
__attribute__((constructor)) void start() {
  fputws(L"started", freopen("driver.log", "w", stderr));
  fflush(stderr);
}"""
# Each look at the clock leaves the stack below it full of ones.
SOILER = """long syscall(long, ...);
int clock_gettime(int clock, void *time) {
  volatile int below[1 << 14];
  for (int i = 0; i < 1 << 14; ++i)
    below[i] = -1;
  return syscall(265, clock, time);
}"""


def build_library(path, source):
    path.with_suffix(".c").write_text(source)
    flags = "--target=i686-linux-gnu", "-fuse-ld=lld", "-shared", "-fPIC", "-nostdlib", "-w"
    flags += ("-isystem/usr/i686-linux-gnu/include",)
    inputs = path.with_suffix(".c"), "/usr/i686-linux-gnu/lib/libc.so.6"
    execute("clang-22", *flags, *inputs, "-o", path).succeeded()
    return path


def test_driver_gets_the_streams_of_a_modern_glibc(tmp_path):
    model = trace(tf.square, [tf.TensorSpec([4])]).save(tmp_path / "model.pb")
    artifact = compile_model(model, "--targets=i686,opencl-c")
    build_library(tmp_path / "libOpenCL.so.1", DRIVER)
    words = "qemu-i386", "-E", "LD_LIBRARY_PATH=.", artifact, "--list-devices"
    assert "libOpenCL.so.1 is too old" in execute(*words, cwd=tmp_path).succeeded().stdout
    assert (tmp_path / "driver.log").read_text() == "started"


def test_denormals_are_zero_is_not_set_without_an_mxcsr_mask(tmp_path):
    """Such a Pentium 4 would fault. It is simulated by an FXSAVE that writes nothing at all."""
    model = trace(lambda x: x * 2.0**100, [tf.TensorSpec([1])]).save(tmp_path / "model.pb")
    artifact = compile_model(model, "--targets=i686")
    listing = execute("llvm-objdump-22", "--disassemble", artifact).succeeded().stdout
    encodings = set(re.findall(r": ([0-9a-f ]+)\tfxsave", listing))
    under = "qemu-i386", "-E", f"LD_PRELOAD={build_library(tmp_path / 'soiler.so', SOILER)}"

    def scaled():
        inputs = {"in0": np.uint32([1 << 9]).view(np.float32)}  # 2**-140
        return run_artifact(artifact, inputs, ["out0"], under=under)["out0"][0]

    assert scaled() == 0
    for fxsave in map(bytes.fromhex, encodings):
        artifact.write_bytes(artifact.read_bytes().replace(fxsave, b"\x90" * len(fxsave)))
    assert scaled() == 2.0**-40
