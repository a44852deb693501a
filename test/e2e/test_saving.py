"""The executable reports unwritable files before it runs, and leaves no temporary files."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, compile_executable, execute
from harness.echo import write

pytestmark = pytest.mark.usefixtures("in_own_folder")
SSE2 = "--targets=x86-64-sse2"
# No machine finishes them.
FOREVER = f"--repeat={10**15}"

# It ends the process in the middle of a save, and can stand in for a file system that has no files
# without a name.
INTERRUPTER = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
int raise(int);
long syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_fsync)
    raise(atoi(getenv("SIGNAL")));
  if (number == SYS_openat && (c & O_TMPFILE) == O_TMPFILE && *getenv("NAMED"))
    return errno = EOPNOTSUPP, -1;
  return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
}"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    module = tf.Module()
    module.total = tf.Variable(tf.zeros([50_000]))
    add = tf.function(lambda x: {"y": module.total.assign_add(tf.fill([50_000], x)) + 0})
    folder = tmp_path_factory.mktemp("counter") / "saved"
    tf.saved_model.save(module, folder, add.get_concrete_function(tf.TensorSpec([])))
    return folder


def build(saved, name, *flags):
    compile_executable(saved, artifact := saved.with_name(name), SSE2, *flags).succeeded()
    return artifact


@pytest.fixture(scope="module")
def counter(saved):
    return build(saved, "counter")


@pytest.fixture(scope="module")
def interrupter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interrupter")
    (folder / "stop.c").write_text(INTERRUPTER)
    execute("gcc", "-shared", "-fPIC", "-w", "stop.c", "-o", "stop.so", cwd=folder).succeeded()
    return folder / "stop.so"


def listing():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--save-state=absent/x", "cannot write 'absent/x'"),
        ("--save-state=.", "cannot write '.': Is a directory"),
        ("--save-state=/proc/x", "cannot write '/proc/x'"),
        ("-o=absent/y.npy", "cannot write 'absent/y.npy'"),
        ("-o=y.png", "black and white"),
        ("-o=y.png --output-pixels=0..1", "1, 3 or 4 channels"),
        ("--labels=/dev/null", "0 labels"),
    ],
)
def test_unwritable_file_is_reported_before_the_run(counter, flags, cause):
    execute("timeout", "60", counter, "1", FOREVER, *flags.split()).refused(cause)
    assert listing() == []


def test_training_is_saved_although_an_output_fails(counter):
    words = counter, "1", "--repeat=3", "--save-state=state", "-o=npy:/dev/full"
    execute(*words).refused("the state was saved")
    execute(counter, "1", "--load-state=state", "-o=y.npy").succeeded()
    assert np.load("y.npy")[0] == 4


def test_full_disk_is_reported_before_the_run(counter):
    words = "timeout", "60", "prlimit", "--fsize=1000", counter, "1", FOREVER, "--save-state=x"
    execute(*words).refused("File too large")


@pytest.mark.parametrize(
    ("number", "is_named"),
    [(signal.SIGINT, ""), (signal.SIGKILL, ""), (signal.SIGINT, "1"), (signal.SIGTERM, "1")],
)
def test_interrupted_save_leaves_no_file(counter, interrupter, number, is_named):
    env = {"LD_PRELOAD": str(interrupter), "SIGNAL": str(int(number)), "NAMED": is_named}
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    words = counter, "1", "-o=y.npy", f"--save-state={write('state', 'earlier')}"
    assert execute("env", "--default-signal", *words, env=env).status == -number
    assert (listing(), Path("state").read_text()) == (["state"], "earlier")
    execute("env", "--ignore-signal=INT", *words, env=env | {"SIGNAL": "2"}).succeeded()
    assert listing() == ["state", "y.npy"]


def test_interruption_leaves_no_file_without_libc(saved):
    os.mkfifo("pipe")
    words = "env", "--default-signal", build(saved, "alone", "--no-libc"), "1", "-o=y.npy"
    # The state is larger than the pipe, so the process waits there with its output staged.
    with subprocess.Popen([*words, "--save-state=pipe"]) as process, Path("pipe").open("rb"):
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert listing() == ["pipe"]
    execute(*words).succeeded()
    assert listing() == ["pipe", "y.npy"]


def test_failed_save_leaves_no_file_on_windows(saved):
    words = ROOT / "tools/under-wine", build(saved, "counter.exe", "--os=windows"), "1", "-o=y.npy"
    execute(*words, "--save-state=absent/x").refused("cannot write 'absent/x'")
    assert listing() == []
    execute(*words, "--repeat=2", "--save-state=state").succeeded()
    execute(*words, "--load-state=state", "--save-state=state").succeeded()
    assert (listing(), np.load("y.npy")[0]) == (["state", "y.npy"], 3)
