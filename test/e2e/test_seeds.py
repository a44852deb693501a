"""Random ops without a seed give fresh numbers, unless the session is given one."""

import copy
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

import tfaot
from harness import commands
from harness.commands import ROOT, TFAOT, execute
from harness.devices import SIMULATORS
from harness.graphs import trace

# What the first release saved after three calls of `noise`, and drew in the fourth.
RELEASED_STATE = bytes.fromhex(
    "5446414f545354410100000000000000e356b2ac7a0a339dcae0378f146f26c3"
    "9db43d695a1a2277000c00000000000000000000000000002042ad6abc994a29"
)
RELEASED_FOURTH_DRAW = [938125683, 104753906, 731020810, 483000809]


def noise(**seeds):
    return tf.raw_ops.RandomUniformInt(shape=[4], minval=0, maxval=2**30, name="noise", **seeds)


def build(graph, folder, targets="x86-64-sse2"):
    source = graph.save(folder / "model.pb")
    return tfaot.compile(source, folder / "model.so", targets=targets, compiler=TFAOT)


def assert_all_differ(draws):
    assert len({tuple(draw) for draw in draws}) == len(draws)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(trace(noise, []), tmp_path_factory.mktemp("noise"), ["sm_86", "x86-64-sse2"])


def test_each_session_copy_and_pickle_draws_different_numbers(library):
    model = tfaot.load(library, device="cpu")
    draws = [model(), tfaot.load(library, device="cpu")()]
    copies = [copy.deepcopy(model), pickle.loads(pickle.dumps(model)), copy.deepcopy(model), model]
    assert_all_differ(draws + [each() for each in copies])


def test_reset_and_loaded_state_do_not_repeat(library, tmp_path):
    model = tfaot.load(library, device="cpu")
    model.save_state(tmp_path / "state")
    draws = [model()]
    for rewind in model.reset, lambda: model.load_state(tmp_path / "state"):
        rewind()
        draws.append(model())
    assert_all_differ(draws)


def test_workers_of_a_pool_draw_different_numbers(library):
    model = tfaot.load(library, device="cpu", threads=1)
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        assert_all_differ(list(pool.map(model, [{}] * 32, chunksize=4)))


def test_forked_c_api_sessions_draw_different_numbers(library):
    script = f"""
import os, pathlib
from harness.library import Session
session = Session(pathlib.Path({str(library)!r}))
session.run([])
for _ in range(3):
    if not os.fork():
        session.run([])
        print(session.output(0), flush=True)
        os._exit(0)
    os.wait()
"""
    lines = execute(sys.executable, "-c", script, cwd=ROOT / "test/e2e").succeeded().stdout
    assert len(set(lines.splitlines())) == 3


def test_seed_repeats_in_sessions_copies_and_resets(library):
    model = tfaot.load(library, device="cpu", seed=2**64 - 1)
    first = model()
    twin = copy.deepcopy(model)
    second = model()
    model.reset()
    again = tfaot.load(library, device="cpu", seed=2**64 - 1)
    np.testing.assert_array_equal([model(), again(), twin()], [first, first, second])
    assert_all_differ([first, second, tfaot.load(library, device="cpu", seed=1)()])
    with pytest.raises(tfaot.Error, match="seed must be from 0"):
        tfaot.load(library, seed=-1)


def test_seed_gives_the_same_numbers_on_a_gpu(library):
    script = f"import tfaot; m = tfaot.load({str(library)!r}, seed=7); print(m(), m(), m.device)"
    model = tfaot.load(library, device="cpu", seed=7)
    expected = f"{model()} {model()}"
    env = {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE": "sm_86", "TFAOT_DEVICE": "cuda"}
    done = execute(sys.executable, "-c", script, cwd=ROOT / "python", env=env).succeeded()
    assert done.stdout == f"{expected} cuda:0\n"


def test_state_file_of_the_first_release_continues_its_random_stream(library, tmp_path):
    (tmp_path / "state").write_bytes(RELEASED_STATE)
    model = tfaot.load(library, device="cpu", seed=0)
    model.load_state(tmp_path / "state")
    model.save_state(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == RELEASED_STATE
    assert model().tolist() == RELEASED_FOURTH_DRAW


def test_seeded_op_ignores_the_session_seed(tmp_path):
    graph = trace(lambda: noise(seed=3, seed2=4), [])
    path = build(graph, tmp_path)
    for seed in None, 5:
        np.testing.assert_array_equal(tfaot.load(path, seed=seed)(), graph.evaluate({})["out0"])


def test_deterministic_fractional_pool_repeats_only_within_a_session(tmp_path):
    def cuts(x):
        ratios = {"pooling_ratio": [1, 1.5, 1, 1], "deterministic": True}
        return tf.raw_ops.FractionalMaxPool(value=x, **ratios).row_pooling_sequence

    path, x = build(trace(cuts, [tf.TensorSpec([1, 150, 1, 1])]), tmp_path), np.ones((1, 150, 1, 1))
    model = tfaot.load(path)
    np.testing.assert_array_equal(model(x), model(x))
    assert_all_differ([model(x), tfaot.load(path)(x)])


@pytest.mark.parametrize(
    ("flag", "under"),
    [("--os=linux", []), ("--no-libc", []), ("--os=windows", [ROOT / "tools/under-wine"])],
)
def test_each_run_of_an_executable_draws_different_numbers(flag, under, tmp_path):
    source, program = trace(noise, []).save(tmp_path / "model.pb"), tmp_path / "model.exe"
    commands.tfaot(source, "--targets=x86-64-sse2", flag, "-o", program).succeeded()
    reports = [execute(*under, program, "--json").json() for _ in range(2)]
    assert_all_differ([report["outputs"][0]["values"] for report in reports])
