"""Bad input to the compiler gets one error that names the cause, and changes no file."""

import re

import pytest
import tensorflow as tf

from harness.commands import REFUSED, WRONG_USAGE, compile_model, execute, tfaot
from harness.graphs import trace

# A value that is well formed but unknown may fairly be called either.
EITHER = (REFUSED, WRONG_USAGE)


@pytest.fixture
def refuse(tmp_path):
    """Compiles twice, without and with an earlier output, and returns the error."""

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def attempt(words, pattern, statuses):
        before = contents()
        done = tfaot("-o", "result", *words, cwd=tmp_path).refused(pattern, statuses)
        assert contents() == before
        return done.stderr

    def check(*words, pattern, statuses=(REFUSED,)):
        attempt(words, pattern, statuses)
        (tmp_path / "result").write_text("an earlier output")
        return attempt(words, pattern, statuses)

    return check


@pytest.fixture
def unsupported(tmp_path):
    """A model whose out0 needs only known ops, and whose out1 needs two that do not exist."""

    def network(x):
        first = tf.negative(x, name="first_frob")
        return tf.nn.relu(x), tf.square(tf.negative(first, name="second_frob"), name="only_twiddle")

    graph = trace(network, [tf.TensorSpec([4])])
    for node in graph.definition.node:
        node.op = {"Neg": "Frobnicate", "Square": "Twiddle"}.get(node.op, node.op)
    return graph.save(tmp_path / "custom.pb")


def test_missing_file_is_refused(refuse):
    refuse("absent.pb", pattern="absent.pb.*(No such file|not exist)")


def test_empty_file_is_refused(refuse, tmp_path):
    (tmp_path / "nothing.pb").touch()
    refuse("nothing.pb", pattern="nothing.pb.*empty")


def test_folder_without_a_model_is_refused(refuse, tmp_path):
    (tmp_path / "photos").mkdir()
    refuse("photos", pattern="photos")


@pytest.mark.parametrize("share", [0.0001, 0.5, 0.99])
def test_truncated_file_is_refused(refuse, example, share):
    whole = example.read_bytes()
    example.write_bytes(whole[: int(share * len(whole))])
    refuse(example, pattern="model.pb.*(truncated|cut short)")


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"\x89HDF\r\n\x1a\n" + bytes(64), id="hdf5"),
        pytest.param(b"PK\x03\x04" + bytes(64), id="zip"),
        pytest.param(b"\x1c\0\0\0TFL3" + bytes(64), id="tflite"),
        pytest.param(b"\x93NUMPY\x01\0" + bytes(64), id="npy"),
        pytest.param(b"<!DOCTYPE html><title>404</title>", id="html"),
        pytest.param(bytes(range(255, 0, -1)), id="noise"),
    ],
)
def test_wrong_kind_of_file_is_refused(refuse, content, tmp_path):
    (tmp_path / "other.pb").write_bytes(content)
    refuse("other.pb", pattern="other.pb")


@pytest.mark.parametrize(
    ("typed", "nearest"), [("gfx8033", "gfx803"), ("sm86", "sm_86"), ("x86_64", "x86-64")]
)
def test_unknown_target_suggests_the_nearest(refuse, example, typed, nearest):
    refuse(example, f"--targets={typed}", pattern=f"{typed}.*{nearest}", statuses=EITHER)


@pytest.mark.parametrize(
    ("flag", "typed", "likely"),
    [("--input", "foto", "photo"), ("--output", "probabilites", "probabilities")],
)
def test_unknown_tensor_lists_the_likely_ones(refuse, example, flag, typed, likely):
    refuse(example, flag, typed, pattern=f"{typed}.*{likely}", statuses=EITHER)


def test_output_index_out_of_range_is_refused(refuse, example):
    refuse(example, "--output=probabilities:3", pattern="probabilities", statuses=EITHER)


@pytest.mark.parametrize("shape", ["1x32x32x4", "32x32x3", "scalar"])
def test_shape_that_contradicts_the_model_is_refused(refuse, example, shape):
    refuse(example, f"--input=photo={shape}", pattern="photo", statuses=EITHER)


@pytest.mark.parametrize(
    ("function", "op", "claimed", "pattern"),
    [
        (lambda x: tf.bitcast(x, tf.int16), "Bitcast", tf.half, "T=float16.*float64"),
        (lambda x: x @ x, "MatMul", tf.complex64, "a real operand"),
    ],
)
def test_type_attribute_that_contradicts_the_input_is_refused(
    refuse, function, op, claimed, pattern, tmp_path
):
    graph = trace(function, [tf.TensorSpec([2, 2], tf.float64)])
    [node] = [node for node in graph.definition.node if node.op == op]
    node.attr["T"].type = claimed.as_datatype_enum
    refuse(graph.save(tmp_path / "wrong.pb"), pattern=pattern)


def test_integer_type_attribute_on_segments_of_floats_is_ignored(tmp_path):
    graph = trace(lambda x: tf.math.unsorted_segment_max(x, [0, 0], 1), [tf.TensorSpec([2])])
    [node] = [node for node in graph.definition.node if node.op == "UnsortedSegmentMax"]
    node.attr["T"].type = tf.int16.as_datatype_enum
    artifact = compile_model(graph.save(tmp_path / "wrong.pb"), "--targets=x86-64-sse2")
    assert execute(artifact, "--input=in0=1.5,2.5", "--json").json()["outputs"][0]["max"] == 2.5


def test_unknown_rank_names_the_flag_to_add(refuse, tmp_path):
    model = trace(tf.nn.relu, [tf.TensorSpec(None)]).save(tmp_path / "shapeless.pb")
    refuse(model, pattern="--input[ =]'?in0=")


@pytest.mark.parametrize(
    ("words", "pattern"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["--targets"], "--targets"),
        (["--input=photo=1xtwox3"], "1xtwox3"),
        (["--set=photo"], "--set"),
        (["second.pb"], "second.pb"),
    ],
    ids=["unknown option", "no value", "malformed shape", "nothing to set", "two models"],
)
def test_wrong_usage(refuse, example, words, pattern):
    refuse(example, *words, pattern=pattern, statuses=[WRONG_USAGE])


def test_command_without_a_model_is_refused(refuse):
    refuse(pattern="(?i)model", statuses=[WRONG_USAGE])


def test_output_in_a_missing_folder_is_refused(example, tmp_path):
    tfaot(example, "-o", tmp_path / "absent/model").refused("absent")
    assert list(tmp_path.iterdir()) == [example]


def test_unsupported_ops_are_listed_at_once(refuse, unsupported):
    error = refuse(unsupported, pattern="Frobnicate")
    assert re.search(r"^(?=.*Frobnicate)(?=.*\b2\b).*(first|second)_frob", error, re.MULTILINE)
    assert re.search(r"^(?=.*Twiddle)(?=.*\b1\b).*only_twiddle", error, re.MULTILINE)


def test_unsupported_ops_that_no_output_needs_are_ignored(unsupported):
    assert compile_model(unsupported, "--output=out0").exists()


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
def test_inspect_lists_unsupported_ops(unsupported, flags):
    report = tfaot("inspect", unsupported, *flags).succeeded().stdout
    assert "Frobnicate" in report
    assert "Twiddle" in report


@pytest.mark.parametrize(
    "command", [["inspect"], ["extract", "-o", "binaries"]], ids=lambda c: c[0]
)
def test_truncated_artifact_is_refused(command, headline, tmp_path):
    (tmp_path / "stump").write_bytes(headline.read_bytes()[:4096])
    tfaot(*command, "stump", cwd=tmp_path).refused("stump")
    assert not (tmp_path / "binaries").exists()


def test_extract_from_a_model_is_refused(example, tmp_path):
    tfaot("extract", example, "-o", tmp_path / "binaries").refused("model.pb")
