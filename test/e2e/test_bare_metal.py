"""Static libraries that need no OS, in the firmware of examples/ on an emulated Cortex-M4."""

import re

import keras
import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, WRONG_USAGE, execute, tfaot
from harness.compare import assert_match, of_whole_model
from harness.draw import Draw
from harness.graphs import control_flow_v1, freeze, trace

draw = Draw()
FIRMWARE = ROOT / "examples/firmware"
FLAGS = ("--targets=cortex-m4", "--os=none", "--emit=static", "-o", "model.a")
BUILD = (
    "--target=thumbv7em-none-eabihf -mcpu=cortex-m4 -O1 -ffreestanding -nostdlib -fuse-ld=lld -I."
)
RECURRENCE = draw.floats(8, 8)


def run_firmware(model, frames):
    folder = model.parent
    tfaot(model, *FLAGS, cwd=folder).succeeded()
    sources = "-T", FIRMWARE / "mps2.ld", *FIRMWARE.glob("*.c"), "model.a"
    execute("clang-22", *BUILD.split(), *sources, "-o", "firmware", cwd=folder).succeeded()
    frames.tofile(folder / "input.bin")
    board = "-M", "mps2-an386", "-display", "none", "-semihosting", "-kernel", "firmware"
    return execute("qemu-system-arm", *board, cwd=folder)


def check_firmware(model, frames, expected):
    run_firmware(model, frames).succeeded()
    found = np.fromfile(model.parent / "output.bin", expected.dtype).reshape(expected.shape)
    assert_match({"out": found}, of_whole_model({"out": expected}))


def check_graph(graph, frames, folder):
    expected = [graph.evaluate(graph.feed(frame))[graph.outputs[0]] for frame in frames]
    check_firmware(graph.save(folder / "model.pb"), frames, np.stack(expected))


def keyword_spotter():
    """The small depthwise-separable network of "Hello Edge", over 49 frames of 10 features."""
    keras.utils.set_random_seed(0)
    start = {"padding": "same", "activation": "relu", "kernel_initializer": "he_normal"}
    layers = [keras.Input((49, 10, 1)), keras.layers.Conv2D(64, (10, 4), 2, **start)]
    for _ in range(4):
        taps = keras.initializers.RandomNormal(stddev=0.4)
        layers += [
            keras.layers.DepthwiseConv2D(3, padding="same", depthwise_initializer=taps),
            keras.layers.BatchNormalization(),
            keras.layers.ReLU(),
            keras.layers.Conv2D(64, 1, **start),
        ]
    pool = keras.layers.GlobalAveragePooling2D()
    return keras.Sequential([*layers, pool, keras.layers.Dense(12, activation="softmax")])


def test_keyword_spotter_matches_tensorflow_with_only_the_arena_in_ram(tmp_path):
    graph = freeze(keyword_spotter(), [tf.TensorSpec([1, 49, 10, 1])])
    check_graph(graph, np.stack([draw.floats(1, 49, 10, 1) * n for n in (1, 5)]), tmp_path)
    sizes = execute("llvm-size-22", tmp_path / "model.a").succeeded().stdout
    rows = {
        name: tuple(map(int, row))
        for *row, name in re.findall(r"(\d+)\s+(\d+)\s+(\d+)\s+\d+\s+\w+\s+(\w+)\.o", sizes)
    }
    assert rows["runtime"][0] <= 2000
    assert [row[1:] for row in rows.values()] == [(0, 0)] * 2, "only the arena is in RAM"
    assert "cortex-m4" in tfaot("inspect", tmp_path / "model.a").succeeded().stdout


def test_loops_and_branches_run_without_a_heap(tmp_path):
    @control_flow_v1()
    def network(x):
        def step(i, older, old, rows):
            new = tf.cond(old[0, 0] > 0, lambda: tf.tanh(old @ RECURRENCE), lambda: older)
            return i + 1, old, new + older / 2, rows.write(i, new)

        start = 0, x, -x, tf.TensorArray(tf.float32, 6, element_shape=x.shape)
        return tf.while_loop(lambda i, *_: i < 6, step, start)[-1].stack()

    check_graph(trace(network, [tf.TensorSpec([3, 8])]), draw.floats(4, 3, 8), tmp_path)


def test_state_lasts_from_call_to_call(tmp_path):
    module = tf.Module()
    module.state = tf.Variable(draw.floats(1, 8))
    module.step = tf.function(
        lambda x: module.state.assign(tf.tanh(module.state @ RECURRENCE + x)) * 2,
        input_signature=[tf.TensorSpec([1, 8])],
    )
    tf.saved_model.save(module, tmp_path / "saved", module.step)
    frames = draw.floats(5, 1, 8)
    check_firmware(tmp_path / "saved", frames, np.stack([module.step(x) for x in frames]))


def test_failed_check_names_its_node(tmp_path):
    graph = trace(lambda i: tf.gather(RECURRENCE, i, name="lookup"), [tf.TensorSpec([2], tf.int32)])
    done = run_firmware(graph.save(tmp_path / "model.pb"), np.int32([[1, 8]]))
    assert done.status == 1
    assert "lookup" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("function", "shape", "cause"),
    [
        (tf.tanh, [None, 3], "input 'in0'.*--input in0=SHAPE"),
        (lambda x: tf.where(x > 0, name="found") * 2, [5], "node '(found|mul)'.*no heap"),
    ],
)
def test_model_that_needs_a_heap_is_refused(function, shape, cause, tmp_path):
    model = trace(function, [tf.TensorSpec(shape)]).save(tmp_path / "model.pb")
    tfaot(model, *FLAGS, cwd=tmp_path).refused(cause)
    assert list(tmp_path.iterdir()) == [model]


def test_bare_metal_is_one_cpu_in_a_static_library(example):
    tfaot(example, "--os=none").refused("needs --emit=static", [WRONG_USAGE])
    tfaot(example, "--os=none", "--emit=static").refused("one CPU target with one variant")


@pytest.mark.parametrize("target", ["x86-64-sse2", "i686", "aarch64", "armv7", "cortex-m4"])
def test_library_links_with_nothing_else(target, example, tmp_path):
    flags = f"--targets={target}", *FLAGS[1:], "--input=photo=1x32x32x3"
    tfaot(example, *flags, cwd=tmp_path).succeeded()
    execute("ld.lld-22", "--entry=model_invoke", "model.a", cwd=tmp_path).succeeded()
    strict = "-std=c89", "-pedantic-errors", "-Wall", "-Werror", "-fsyntax-only", "-xc"
    execute("clang-22", *strict, tmp_path / "model.h").succeeded()


def test_random_ops_take_their_seed_from_the_caller(tmp_path):
    model = trace(lambda: tf.random.uniform([2], 0, 2**30, tf.int32), []).save(tmp_path / "m.pb")
    tfaot(model, "--targets=x86-64-sse2", *FLAGS[1:], cwd=tmp_path).succeeded()
    (tmp_path / "main.c").write_text("""
        #include "model.h"
        #include <stdio.h>
        static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
        int main(void) {
          for (const char *seed = "112-"; *seed; ++seed) {
            int draw[2];
            model_init(arena, sizeof arena);
            if (*seed != '-')
              model_seed(arena, *seed);
            const char *error = model_invoke(arena, 0, NULL, (void *[]){draw});
            error ? puts(error) : printf("%d %d\\n", draw[0], draw[1]);
          }
        }""")
    execute("gcc", "main.c", "model.a", cwd=tmp_path).succeeded()
    first, same, other, unseeded = execute(tmp_path / "a.out").succeeded().stdout.splitlines()
    assert first == same != other
    assert "call its seed function" in unseeded
