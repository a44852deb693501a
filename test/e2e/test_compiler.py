"""The compiler's command line, with valid input."""

import re
import shutil

import pytest
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from harness.commands import compile_model, execute, run_artifact, tfaot
from harness.compare import assert_match
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
X = draw.floats(2, 3)


@pytest.fixture
def graph():
    def network(x):
        return tf.tanh(tf.nn.relu(x * 2, name="hidden") - 0.5)

    return trace(network, [tf.TensorSpec([None, 3])])


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("ending", [".pb", ".pbtxt"])
def test_model_format_is_detected_by_content_not_by_name(graph, ending, tmp_path):
    model = graph.save(tmp_path / f"graph{ending}").rename(tmp_path / "graph.data")
    inputs = graph.feed(X)
    assert_match(run_artifact(compile_model(model), inputs, ["out0"]), graph.evaluate(inputs))


def test_default_output_is_the_models_name_in_the_current_folder(graph, tmp_path):
    model = graph.save(tmp_path / "models/net.pb")
    tfaot(model, cwd=tmp_path).succeeded()
    assert names_in(tmp_path) == ["models", "net"]
    assert names_in(model.parent) == ["net.pb"]


def test_default_output_gets_a_suffix_if_a_folder_has_its_name(graph, tmp_path):
    tfaot(graph.save(tmp_path / "net/net.pb"), cwd=tmp_path).succeeded()
    assert names_in(tmp_path) == ["net", "net.run"]


def test_default_output_gets_a_suffix_if_the_model_has_its_name(graph, tmp_path):
    model = graph.save(tmp_path / "net")
    original = model.read_bytes()
    tfaot("net", cwd=tmp_path).succeeded()
    assert names_in(tmp_path) == ["net", "net.run"]
    assert model.read_bytes() == original


def test_value_may_follow_a_space_or_an_equals_sign(graph, tmp_path):
    model = graph.save(tmp_path / "net.pb")
    options = {"--targets": "x86-64-sse2", "--input": "in0=2x3", "--output": "hidden"}
    joined = compile_model(model, *(f"{name}={value}" for name, value in options.items()))
    first = joined.read_bytes()
    spaced = compile_model(model, *(word for option in options.items() for word in option))
    assert spaced.read_bytes() == first


def test_graph_is_cut_at_any_tensor(graph, tmp_path):
    artifact = compile_model(graph.save(tmp_path / "net.pb"), "--input", "hidden=2x3")
    assert_match(run_artifact(artifact, {"hidden": X}, ["out0"]), graph.evaluate({"hidden": X}))


def test_set_pins_an_input(tmp_path):
    graph = trace(lambda x, scale: x * scale, [tf.TensorSpec([2, 3]), tf.TensorSpec([])])
    artifact = compile_model(graph.save(tmp_path / "net.pb"), "--set", "in1=2.5")
    assert_match(run_artifact(artifact, {"in0": X}, ["out0"]), graph.evaluate(graph.feed(X, 2.5)))


def test_last_line_says_what_was_made(example, tmp_path):
    done = tfaot(example, "--targets=x86-64-avx2", "-o", tmp_path / "classifier").succeeded()
    last = (done.stderr + done.stdout).splitlines()[-1]
    assert "classifier" in last
    assert "x86-64-avx2" in last
    assert "\r" not in done.stderr, "progress is for terminals"


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
def test_inspect_describes_a_model(example, flags):
    done = tfaot("inspect", example, *flags).succeeded()
    for fact in ("photo", "float32", "probabilities"):
        assert fact in done.stdout
    assert not flags or isinstance(done.json(), dict)


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
def test_inspect_lists_an_artifacts_binaries(headline, flags):
    done = tfaot("inspect", headline, *flags).succeeded()
    for fact in ("photo", "probabilities", "gfx803", "sm_86", "opencl-c", "x86-64-sse2"):
        assert fact in done.stdout
    assert not flags or isinstance(done.json(), dict)


def test_extract_writes_each_gpu_binary(headline, tmp_path):
    tfaot("extract", headline, "-o", tmp_path / "binaries").succeeded()
    assert (tmp_path / "binaries/gfx803.hsaco").read_bytes().startswith(b"\x7fELF")
    assert ".target sm_86" in (tmp_path / "binaries/sm_86.ptx").read_text()
    assert "__kernel" in (tmp_path / "binaries/opencl-c.cl").read_text()


def test_targets_names_their_products():
    listing = tfaot("targets").succeeded().stdout
    assert re.search(r"gfx803.*RX", listing)
    assert re.search(r"sm_86.*RTX", listing)
    for target in ("x86-64-sse2", "x86-64-avx", "x86-64-avx2", "x86-64-avx512", "opencl-c"):
        assert target in listing.split()


def test_ops_lists_one_op_a_line():
    ops = tfaot("ops").succeeded().stdout.splitlines()
    assert {"Conv2D", "MatMul", "Softmax", "UniqueWithCounts"} <= set(ops)
    assert len(set(ops)) == len(ops)
    lite = {op for op in ops if op.startswith("tfl.")}
    assert {"tfl.CONV_2D", "tfl.TFLite_Detection_PostProcess"} <= lite
    assert [op for op in set(ops) - lite if not op_def_registry.get(op)] == []


def test_help_names_the_options_and_commands():
    usage = tfaot("--help").succeeded().stdout
    for word in ("--targets", "--input", "--output", "inspect", "extract"):
        assert word in usage


def test_artifact_runs_without_its_model_and_folder(example, photo_file, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    moved = shutil.move(compile_model(example), tmp_path / "elsewhere/renamed")
    example.unlink()
    assert "probabilities" in execute("env", "-i", moved, photo_file).succeeded().stdout
