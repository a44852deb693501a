"""A run's use of memory and disk, and the figures in its profile."""

import filecmp
import os
import re
import subprocess
from pathlib import Path

import pytest
import tensorflow as tf

from harness.commands import ROOT, TFAOT, compile_model, execute, input_flags, tfaot
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
ONE_TARGET = "--targets=x86-64-sse2"


class Recurrence(tf.Module):
    """State, a loop that passes tensors on, a list and a branch, with work for two threads."""

    def __init__(self):
        self.weights = tf.constant(draw.floats(128, 128))
        self.state = tf.Variable(draw.floats(16, 128))

    @tf.function(input_signature=[tf.TensorSpec([5, 16, 128])], autograph=False)
    def __call__(self, steps):
        states = tf.scan(lambda h, x: tf.tanh(h @ self.weights + x), steps, self.state.value())
        self.state.assign(states[-1])
        return tf.cond(steps[0, 0, 0] > 0, lambda: states * 2, lambda: tf.exp(states))


@pytest.mark.parametrize("threads", [1, 2])
def test_only_the_first_run_allocates(threads, tmp_path):
    tf.saved_model.save(Recurrence(), tmp_path / "saved")
    tfaot(tmp_path / "saved", ONE_TARGET, "-o", tmp_path / "model").succeeded()
    command = [tmp_path / "model", *input_flags({"steps": draw.floats(5, 16, 128)}, tmp_path)]
    counter = {"LD_PRELOAD": str(ROOT / "build/test/libcount-allocations.so")}

    def allocations(runs):
        done = execute(*command, f"--threads={threads}", f"--repeat={runs}", env=counter)
        [count] = re.findall(r"(\d+) allocations", done.succeeded().stderr)
        return int(count)

    # More runs than the pool waits before it frees a block.
    assert allocations(200) == allocations(1) > 0


def test_profile_counts_operations_and_bytes_of_dynamic_shapes(tmp_path):
    graph = trace(tf.matmul, [tf.TensorSpec([None, 40]), tf.TensorSpec([40, 24])])
    artifact = compile_model(graph.save(tmp_path / "product.pb"), ONE_TARGET)
    flags = input_flags(graph.feed(draw.floats(7, 40), draw.floats(40, 24)), tmp_path)
    [row] = execute(artifact, *flags, "--profile", "--json").json()["profile"]
    nanoseconds = row["ms"] * 1e6
    assert round(row["gflop_per_s"] * nanoseconds) == 2 * 7 * 40 * 24
    assert round(row["gb_per_s"] * nanoseconds) == 4 * (7 * 40 + 40 * 24 + 7 * 24)
    assert row["shapes"] == "?x40, 40x24 -> ?x24"


def test_only_an_embedding_table_is_fetched_a_page_at_a_time(tmp_path):
    table, dense = draw.floats(1536, 1024), draw.floats(1024, 1024)
    graph = trace(lambda ids: tf.gather(table, ids) @ dense, [tf.TensorSpec([None], tf.int32)])
    artifact = compile_model(graph.save(tmp_path / "embed.pb"), ONE_TARGET)
    flags = input_flags(graph.feed(draw.ints(512, high=len(table))), tmp_path)
    # The output overfills the pipe, which keeps the process alive.
    with subprocess.Popen([artifact, *flags, "-o", "/dev/stdout"], stdout=subprocess.PIPE) as run:
        assert run.stdout.read(1)
        mappings = Path(f"/proc/{run.pid}/smaps").read_text()
        run.communicate()
    sizes_and_flags = re.findall(r"^Size: +(\d+) kB.*?^VmFlags:(.*?)$", mappings, re.M | re.S)
    [kilobytes] = [int(size) for size, flags in sizes_and_flags if "rr" in flags.split()]
    assert kilobytes == pytest.approx(table.nbytes // 1024, abs=4)


def test_artifact_does_not_depend_on_the_cores_that_made_it(example, tmp_path):
    core = min(os.sched_getaffinity(0))
    tfaot(example, ONE_TARGET, "-o", tmp_path / "all").succeeded()
    execute(
        "taskset", "-c", str(core), TFAOT, example, ONE_TARGET, "-o", tmp_path / "one"
    ).succeeded()
    assert filecmp.cmp(tmp_path / "one", tmp_path / "all", shallow=False)
