"""A fixed sample of the random graphs."""

from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf

from differential.program import draw_program
from differential.trials import Finding, search, shrink
from harness import guarded
from harness.commands import tfaot
from harness.compare import assert_match
from harness.devices import DEVICES, WIDE, devices_in_turn
from harness.draw import Draw
from harness.graphs import trace

HASWELL = "qemu-x86_64", "-cpu", "Haswell"


@pytest.mark.parametrize("turn", range(4))
@pytest.mark.parametrize("kind", [0, 1], ids=["cpu", "gpu"])
def test_sample_of_random_graphs_matches_tensorflow(turn, kind):
    devices = devices_in_turn("random", turn)[kind : kind + 1] or DEVICES
    start = 10 * (2 * turn + kind)
    [(count, findings)] = search(range(start, start + 10), devices)
    assert count >= 8
    assert not findings, "\n".join(map(str, findings))


def test_avx512_schedules_run_on_a_processor_without_avx512():
    [(count, findings)] = search(range(80, 90), [replace(WIDE, emulator=HASWELL)])
    assert count >= 8
    assert not findings, "\n".join(map(str, findings))


def test_wrong_step_is_found_and_isolated():
    def shows_an_error_of_one(program):
        return all(node.value.size and np.abs(node.value).max() < 100 for node in program.nodes)

    programs = filter(shows_an_error_of_one, map(draw_program, range(99)))
    program = next(p for p in programs if len(p.needed()) > 9)
    guilty = [n for n in program.needed() if not program.is_fed(n)][3]
    nodes = list(program.nodes)
    step = nodes[guilty].function
    nodes[guilty] = replace(nodes[guilty], function=lambda *operands: step(*operands) + 1)
    found = shrink(Finding(replace(program, nodes=nodes), DEVICES[0], "")).program
    assert [n for n in found.needed() if not found.is_fed(n)] == [guilty]


def test_guard_page_catches_a_read_past_an_input(tmp_path):
    class Short(np.ndarray):
        nbytes = 4 * 63

    model = trace(tf.negative, [tf.TensorSpec([64])]).save(tmp_path / "model.pb")
    tfaot(model, "--targets=x86-64-sse2", *guarded.FLAGS, cwd=tmp_path).succeeded()
    program, value = guarded.link(tmp_path / "model.a"), np.ones(64, np.float32)
    assert (guarded.run(program, "cpu", {"x": value}, {"y": value})["y"] == -1).all()
    with pytest.raises(AssertionError, match="exit status -11"):
        guarded.run(program, "cpu", {"x": value.view(Short)}, {"y": value})


@pytest.mark.parametrize(
    "device", [d for d in DEVICES if d.kind.startswith("cpu")], ids=lambda d: d.name
)
def test_padding_of_half_a_vector_is_not_read(device, tmp_path):
    def convolve(x):
        return tf.nn.conv2d(x, Draw().floats(3, 3, 32 // x.dtype.size, 63), 1, "SAME")

    values = Draw().floats(1, 1, 6, 8), Draw().floats(1, 1, 6, 4).astype(np.float64)
    specs = [tf.TensorSpec([None] * 4, x.dtype) for x in values]
    graph = trace(lambda x, y: (convolve(x), convolve(y)), specs)
    flags = f"--targets={device.target}", *graph.flags(), *guarded.FLAGS
    tfaot(graph.save(tmp_path / "model.pb"), "-o", tmp_path / "model.a", *flags).succeeded()
    inputs = graph.feed(*values)
    expected = graph.evaluate(inputs)
    program = guarded.link(tmp_path / "model.a")
    assert_match(guarded.run(program, device.kind, inputs, expected), expected)
