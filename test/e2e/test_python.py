"""The Python package: compiling, loading, calling, and spreading a model over workers."""

import copy
import gc
import multiprocessing
import pickle
import re
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tfaot
from harness.commands import ROOT, TFAOT, execute
from harness.compare import assert_match, of_whole_model
from harness.devices import SIMULATORS
from harness.draw import Draw
from harness.graphs import trace
from tfaot._abi import TYPE_NAMES
from tfaot._exports import find_prefix

v1 = tf.compat.v1
draw = Draw()
WEIGHTS = draw.floats(256, 256) / 16
# Only a deadlock takes this long.
PATIENCE_SECONDS = 120


def compile_quickly(model, output, **options):
    return tfaot.compile(model, output, **{"targets": "x86-64-sse2", **options}, compiler=TFAOT)


def make(path, function, specs, **options):
    graph = trace(function, specs)
    source = graph.save(path.with_suffix(".pb"))
    return compile_quickly(source, path, inputs=graph.inputs, outputs=graph.outputs, **options)


def make_scaler(path, factor, **options):
    return make(path, lambda x: x * factor, [tf.TensorSpec([])], **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("python")


@pytest.fixture(scope="module")
def pair(folder):
    def function(a, b):
        return a - b, tf.where(a > b)

    return tfaot.load(make(folder / "pair.so", function, [tf.TensorSpec([None])] * 2))


@pytest.fixture(scope="module")
def echo(folder):
    """Returns a function that passes a value through an input of any type."""
    types = list(TYPE_NAMES.values())
    specs = [tf.TensorSpec([None], name) for name in types]
    model = tfaot.load(make(folder / "echo.so", lambda *inputs: inputs, specs))

    def call(dtype, value):
        outputs = model(*[value if name == dtype else [] for name in types])
        return outputs[f"out{types.index(dtype)}"]

    return call


@pytest.fixture(scope="module")
def counter_file(folder):
    """`add` counts the rows that it is given, and has work enough for two threads."""
    module = tf.Module()
    module.rows = tf.Variable(0)

    def add(x):
        return {"total": module.rows.assign_add(tf.shape(x)[0]), "y": x @ WEIGHTS}

    module.add = tf.function(add, [tf.TensorSpec([None, 256])], autograph=False)
    module.read = tf.function(lambda: {"rows": module.rows + 0}, [], autograph=False)
    signatures = {"add": module.add, "read": module.read}
    tf.saved_model.save(module, folder / "counter", signatures)
    return compile_quickly(folder / "counter", folder / "counter.so", signatures=signatures)


@pytest.fixture
def counter(counter_file):
    return tfaot.load(counter_file, threads=2, signature="add")


def add_rows(counter, count):
    """Returns the total, having checked the product."""
    outputs = counter(np.eye(count, 256, dtype=np.float32))
    np.testing.assert_array_equal(outputs["y"], WEIGHTS[:count])
    return outputs["total"]


def test_example_matches_tensorflow(example, photo, classify, monkeypatch):
    monkeypatch.chdir(example.parent)
    monkeypatch.setenv("TFAOT", str(TFAOT))
    library = tfaot.compile("model.pb", targets=["x86-64-sse2"], inputs={"photo": (1, None, 32, 3)})
    assert library == example.with_suffix(".so")
    model = tfaot.load("model.so")
    assert model.inputs == (tfaot.TensorSpec("photo", "float32", (1, 32, 32, 3)),)
    assert (model.targets, model.device) == (("x86-64-sse2",), "cpu:sse2")
    assert_match({"probabilities": model(photo)}, classify(photo))


def test_compile_gives_the_cause_of_a_refusal(example, monkeypatch):
    with pytest.raises(tfaot.Error, match=r"^the graph has no tensor 'absent'"):
        compile_quickly(example, example.with_suffix(".so"), outputs="absent")
    monkeypatch.delenv("TFAOT", raising=False)
    monkeypatch.setenv("PATH", str(example.parent))
    with pytest.raises(tfaot.Error, match="cannot find the compiler"):
        tfaot.compile(example)


def test_inputs_go_by_order_keyword_or_dict(pair):
    assert pair.outputs[1] == tfaot.TensorSpec("out1", "int64", (None, 1))
    a, b = [5, 1], [2, 4]
    for outputs in pair(a, b), pair(a, in1=b), pair({"in1:0": b, "in0": a}):
        assert_match(outputs, {"out0": np.float32([3, -3]), "out1": np.int64([[0]])})


def test_large_output_may_grow_and_shrink_between_calls(tmp_path):
    specs = [tf.TensorSpec([], tf.int32)]
    model = tfaot.load(make(tmp_path / "range.so", lambda n: tf.range(n) + n, specs))
    counts = [5000, 5000, 6000, 6000, 4000, 0, 4000, 3, 4000]
    results = [model(count) for count in counts]
    for count, result in zip(counts, results, strict=True):
        np.testing.assert_array_equal(result, np.arange(count) + count)


def test_outputs_outlast_the_next_call(pair):
    first = pair([5], [2])
    assert pair([1], [2])["out1"].shape == (0, 1)
    assert first["out0"] == [3]


@pytest.mark.parametrize(
    ("values", "named", "cause"),
    [
        ([[1]], {}, "no value is given for 'in1'"),
        ([[1]] * 3, {}, "3 inputs were given"),
        ([[1]] * 2, {"in0": [1]}, "'in0' is given twice"),
        ([[1]], {"b": [1]}, "no input 'b'; it has 'in0', 'in1'"),
        ([[1], [[1]]], {}, "in1.*1x1"),
    ],
)
def test_wrong_call_is_refused(values, named, cause, pair):
    with pytest.raises(tfaot.Error, match=cause):
        pair(*values, **named)
    assert pair([3], [1])["out0"] == [2]


@pytest.mark.parametrize("dtype", TYPE_NAMES.values())
def test_every_type_goes_in_and_out(dtype, echo):
    value = np.array([0, 1, 96]).astype(tf.as_dtype(dtype).as_numpy_dtype)
    expected = value.astype(np.float32) if dtype == "bfloat16" else value
    np.testing.assert_array_equal(echo(dtype, value), expected, strict=True)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("float32", [0.1, 2]),
        ("float32", np.float64([0.5, np.nan, -np.inf])),
        ("float32", np.arange(6, dtype=np.float32)[::-2]),
        ("float32", np.array([1.5, 2], ">f4")),
        ("float32", np.frombuffer(bytes(9), np.float32, offset=1)),
        ("int32", np.arange(3)),
        ("complex64", np.float32([0.1])),
    ],
)
def test_input_is_converted_where_nothing_is_lost(dtype, value, echo):
    np.testing.assert_array_equal(echo(dtype, value), np.array(value, dtype), strict=True)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("float32", np.float64([0.1])),
        ("float32", [np.float64(0.1)]),
        ("float32", [1e39]),
        ("float32", [1j]),
        ("float32", ["1"]),
        ("float64", np.int64([2**53 + 1])),
        ("bfloat16", np.float32([1.001])),
        ("int32", [1.5]),
        ("int32", [np.nan]),
        ("int32", [2**31]),
        ("uint8", np.int8([-1])),
        ("bool", [2]),
    ],
)
def test_lossy_conversion_is_refused(dtype, value, echo):
    with pytest.raises(tfaot.Error, match=f"is {dtype}, which cannot hold"):
        echo(dtype, value)


def test_run_replaces_a_tensorflow_1_session(tmp_path):
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 256], "net/x")
        scale = v1.placeholder(tf.float32, [], "scale")
        logits = tf.multiply(x @ v1.Variable(WEIGHTS), scale, "logits")
        tf.reduce_max(tf.nn.top_k(logits, 2, name="top").values, name="peak")
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(tmp_path / "net"))
        fetches = {"both": [logits, ("top:1",)], "peak": "peak:0"}
        batch = draw.floats(3, 256)
        expected = session.run(fetches, {x: batch, "scale:0": 0.8})

    options = {"outputs": ["logits", "top:1", "peak:0"], "constants": {"scale": 0.8}}
    model = tfaot.load(compile_quickly(tmp_path / "net.meta", tmp_path / "net.so", **options))
    found = model.run(fetches, feed_dict={x: batch})
    tf.nest.assert_same_structure(found, expected)
    for ours, theirs in zip(tf.nest.flatten(found), tf.nest.flatten(expected), strict=True):
        assert type(ours) is type(theirs)
        assert_match({"fetch": ours}, of_whole_model({"fetch": theirs}))
    assert model.run("peak", {"net/x:0": batch}) == found["peak"]
    with pytest.raises(tfaot.Error, match="no output 'top:0'; it has 'logits', 'top:1'"):
        model.run("top:0", {x: batch})


def test_signatures_share_the_state(counter_file, tmp_path):
    with tfaot.load(counter_file) as model:
        assert model.run("total:0", {"x:0": WEIGHTS[:3]}) == 3
        with pytest.raises(tfaot.Error, match="in 'add', the model has no output 'typo'"):
            model.run(["total", "typo"], {"x": WEIGHTS})
        with pytest.raises(tfaot.Error, match="choose among"):
            model()
        model.save_state(tmp_path / "state")
        model.reset()
        assert model.run("rows") == 0
        model.load_state(tmp_path / "state")
        assert model.signatures["read"]() == 3
    with pytest.raises(tfaot.Error, match="closed"):
        model.run("rows")


def test_error_has_a_code_that_survives_a_pickle(pair, counter, counter_file, tmp_path):
    calls = {
        "MISUSE": lambda: pair([1]),
        "INVALID_INPUT": lambda: pair([1], [[1]]),
        "DEVICE": lambda: tfaot.load(counter_file, device="cuda"),
        "IO": lambda: counter.load_state(tmp_path / "absent"),
        "INVALID_STATE_FILE": lambda: counter.load_state(counter_file),
    }
    for name, call in calls.items():
        with pytest.raises(tfaot.Error) as raised:
            call()
        assert pickle.loads(pickle.dumps(raised.value)).code.name == name


def test_error_codes_are_those_of_the_header():
    header = (ROOT / "runtime/include/tfaot.h").read_text()
    codes = {name: int(n) for name, n in re.findall(r"TFAOT_ERROR_(\w+) = (\d+)", header)}
    assert codes == {"NONE": 0, **tfaot.ErrorCode.__members__}


def test_renamed_library_loads(tmp_path):
    path = make_scaler(tmp_path / "a.so", 2, prefix="x_session_run").rename(tmp_path / "b")
    execute("llvm-objcopy-22", "--strip-sections", path).succeeded()
    assert tfaot.load(path)(4) == 8


@pytest.mark.parametrize(
    ("target", "system"), [("x86-64-sse2", "windows"), ("i686", "windows"), ("armv7", "linux")]
)
def test_prefix_is_found_for_other_platforms(target, system, tmp_path):
    path = make_scaler(tmp_path / "net.library", 2, prefix="my_net", targets=target, os=system)
    assert find_prefix(path.read_bytes()) == "my_net"
    with pytest.raises(tfaot.Error, match="compiled for this OS and processor"):
        tfaot.load(path)


def test_file_that_is_not_a_library_is_refused(counter_file, example, tmp_path):
    for path in example, make_scaler(tmp_path / "program", 2, emit="exe"):
        with pytest.raises(tfaot.Error, match="compile the model with --emit=shared"):
            tfaot.load(path)
    image = counter_file.read_bytes()
    for size in 5, 100, len(image) // 2:
        (tmp_path / "cut.so").write_bytes(image[:size])
        with pytest.raises(tfaot.Error, match="cut short"):
            tfaot.load(tmp_path / "cut.so")
    with pytest.raises(tfaot.Error, match="unknown device 'abacus'"):
        tfaot.load(counter_file, device="abacus")


def test_replaced_file_loads_the_new_model_and_the_old_one_still_works(tmp_path):
    path = tmp_path / "net.so"
    compiled = tfaot.load(make_scaler(path, 2))
    recompiled = tfaot.load(make_scaler(path, 3))
    shutil.copyfile(make_scaler(tmp_path / "other.so", 4), path)
    models = compiled, recompiled, tfaot.load(path), pickle.loads(pickle.dumps(compiled))
    assert [model(1) for model in models] == [2, 3, 4, 2]


def test_dropped_model_releases_its_resources(tmp_path, monkeypatch):
    path = make_scaler(tmp_path / "net.so", 5)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    model, copies = tfaot.load(path), f"{tmp_path}/tfaot-"
    assert copies in Path("/proc/self/maps").read_text()
    assert not list(tmp_path.glob("tfaot-*"))
    del model
    gc.collect()
    assert copies not in Path("/proc/self/maps").read_text()


def test_copy_that_a_killed_process_left_on_windows_is_removed(tmp_path, monkeypatch):
    path = make_scaler(tmp_path / "net.so", 6)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("tfaot._library.MUST_UNLOAD_AT_EXIT", True)
    (abandoned := tmp_path / "tfaot-1234.library").touch()
    assert tfaot.load(path)(2) == 12
    assert not abandoned.exists()


def test_call_releases_the_gil(counter):
    """With this interval the interpreter never takes the GIL away, so the call must give it up."""
    batch, interval = np.zeros((20_000, 256), np.float32), sys.getswitchinterval()
    call = threading.Thread(target=counter, args=[batch])
    sys.setswitchinterval(PATIENCE_SECONDS)
    try:
        call.start()
        turns = 0
        while call.is_alive():
            time.sleep(0.001)
            turns += 1
    finally:
        sys.setswitchinterval(interval)
    assert turns > 5


def test_threads_share_a_model(counter):
    counts = [1, 32, 64, 3] * 50
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda count: int(add_rows(counter, count)), counts))
    assert (len(set(totals)), max(totals)) == (len(counts), sum(counts))


def test_copy_carries_the_state_and_then_has_its_own(counter):
    add_rows(counter, 5)
    unused = pickle.loads(pickle.dumps(counter))
    assert [add_rows(each, 1) for each in (copy.deepcopy(unused), unused, counter)] == [6] * 3


def test_pickle_works_on_a_worker_without_the_file(counter_file, tmp_path):
    path = shutil.copyfile(counter_file, tmp_path / "gone.so")
    model = tfaot.load(path, signature="add")
    path.unlink()
    add_rows(model, 5)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        outputs = pool.apply_async(model, [WEIGHTS[:2]]).get(PATIENCE_SECONDS)
    assert outputs["total"] == 7


def count_threads():
    return len(list(Path("/proc/self/task").iterdir()))


def test_fork_during_calls_leaves_both_sides_working(counter):
    def keep_calling():
        while not is_done.is_set():
            add_rows(counter, 64)

    def in_child():
        threads = count_threads()
        total = add_rows(counter, 63)
        assert (total > 64, total % 64) == (True, 63)
        assert count_threads() == threads + 1
        counter.close()

    is_done = threading.Event()
    add_rows(counter, 64)
    children = [multiprocessing.get_context("fork").Process(target=in_child) for _ in range(5)]
    with ThreadPoolExecutor(1) as pool:
        calling = pool.submit(keep_calling)
        try:
            for child in children:
                child.start()
                child.join(PATIENCE_SECONDS)
                child.kill()
        finally:
            is_done.set()
        calling.result()
    assert [child.exitcode for child in children] == [0] * len(children)
    assert add_rows(counter, 64) % 64 == 0


def test_gpu_is_refused_after_a_fork_and_its_failure_is_a_warning(tmp_path):
    targets = ["sm_86", "x86-64-sse2"]
    path = make(tmp_path / "net.so", tf.negative, [tf.TensorSpec([None, None])], targets=targets)

    def run(script, **env):
        env |= {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE": "sm_86"}
        start = f"import os, tfaot; model = tfaot.load({str(path)!r}); "
        return execute(sys.executable, "-c", start + script, cwd=ROOT / "python", env=env)

    done = run("os.fork() and os.wait(); print(model([[2]]), model.device)").succeeded()
    assert done.stdout == "[[-2.]] cuda:0\n"
    assert "does not survive a fork" in done.stderr
    done = run("print(model([[2]]))", TFAOT_SIMULATE_FAULT="out-of-memory").succeeded()
    assert done.stdout == "[[-2.]]\n"
    assert done.stderr.count("RuntimeWarning: cannot use cuda:0") == 1
