"""The artifact's command line and its .npy files."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import REFUSED, WRONG_USAGE, compile_model, execute, run_artifact
from harness.compare import assert_match
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
PHOTOS = draw.floats(5, 32, 32, 3, low=0)


def write_npy(path, array, version=(1, 0)):
    with path.open("wb") as file:
        np.lib.format.write_array(file, array, version)
    return path


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=lambda v: f"v{v[0]}")
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f4", ">f4"], ids=["little", "big"])
def test_reads_every_form_of_npy(headline, classify, dtype, order, version, tmp_path):
    file = write_npy(tmp_path / "in.npy", PHOTOS.astype(dtype, order=order), version)
    execute(headline, file, "--output", f"probabilities={tmp_path}/out.npy").succeeded()
    assert_match({"probabilities": np.load(tmp_path / "out.npy")}, classify(PHOTOS))


def test_each_type_passes_through_unchanged(tmp_path):
    numbers = ("int8", "uint8", "int16", "int32", "int64", "float32", "float64")
    values = [draw.ints(2, 3, high=100, dtype=name) for name in numbers] + [draw.bools(2, 3)]
    graph = trace(lambda *inputs: inputs, [tf.TensorSpec(v.shape, v.dtype) for v in values])
    swapped = [np.asfortranarray(v.astype(v.dtype.newbyteorder(">"))) for v in values]
    artifact = compile_model(graph.save(tmp_path / "copy.pb"))
    outputs = run_artifact(artifact, graph.feed(*swapped), graph.outputs)
    assert_match(outputs, dict(zip(graph.outputs, values, strict=True)))


def test_positional_files_fill_the_inputs_in_order(tmp_path):
    graph = trace(tf.subtract, [tf.TensorSpec([4]), tf.TensorSpec([4])])
    a, b = draw.floats(4), draw.floats(4)
    files = write_npy(tmp_path / "a.npy", a), write_npy(tmp_path / "b.npy", b)
    artifact = compile_model(graph.save(tmp_path / "subtract.pb"))
    execute(artifact, *files, f"--output=out0={tmp_path}/out.npy").succeeded()
    assert_match({"out0": np.load(tmp_path / "out.npy")}, graph.evaluate(graph.feed(a, b)))


@pytest.mark.parametrize("flag", ["--output", "-o"])
def test_only_output_needs_no_name(headline, classify, photo, photo_file, flag, tmp_path):
    execute(headline, photo_file, flag, "out.npy", cwd=tmp_path).succeeded()
    assert_match({"probabilities": np.load(tmp_path / "out.npy")}, classify(photo))


def test_summarizes_an_output_that_has_no_file(headline, photo_file, tmp_path):
    summary = execute(headline, photo_file, cwd=tmp_path).succeeded().stdout
    assert "probabilities" in summary
    assert "float32" in summary
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flag", "facts"),
    [
        ("--help", ["--input", "--output", "--device", "--threads", "--bench", "--json"]),
        ("--info", ["photo", "probabilities", "gfx803", "sm_86", "x86-64"]),
        ("--list-devices", ["cpu", "cuda", "amd", "opencl"]),
    ],
)
def test_describes_itself(headline, flag, facts):
    description = execute(headline, flag).succeeded().stdout
    assert [fact for fact in facts if fact not in description] == []


@pytest.mark.parametrize("flag", ["--info", "--list-devices"])
def test_descriptions_come_as_json(headline, flag):
    assert isinstance(execute(headline, flag, "--json").json(), dict)


def test_bench_generates_inputs_and_reports_times(headline):
    report = execute(headline, "--bench", "3", "--json", "--device", "cpu").json()
    assert report["device"].startswith("cpu:")
    assert all(report[key] >= 0 for key in ("load_ms", "first_ms", "median_ms"))


def test_device_flag_overrides_the_environment(headline, photo_file):
    def device(*flags, variable):
        done = execute(headline, photo_file, "--json", *flags, env={"TFAOT_DEVICE": variable})
        return done.json()["device"]

    assert device(variable="cpu:sse2") == "cpu:sse2"
    assert device("--device=cpu:sse2", variable="opencl") == "cpu:sse2"


def test_named_device_is_refused_not_replaced(example, photo_file):
    execute(compile_model(example), photo_file, "--device=opencl").refused("(?i)opencl")


@pytest.mark.parametrize("threads", [2, 3])
def test_results_are_bit_equal_for_any_thread_count(headline, classify, threads):
    photos = draw.floats(67, 32, 32, 3, low=0)  # Enough work to be shared, and shared unevenly.

    def run(count):
        flags = "--device=cpu", f"--threads={count}"
        return run_artifact(headline, {"photo": photos}, ["probabilities"], *flags)

    alone, shared = run(1), run(threads)
    assert_match(shared, classify(photos))
    assert shared["probabilities"].tobytes() == alone["probabilities"].tobytes()


def test_seed_makes_random_numbers_repeatable(tmp_path):
    artifact = compile_model(trace(lambda: tf.random.uniform([8]), []).save(tmp_path / "noise.pb"))

    def noise(*flags):
        return execute(artifact, "--json", *flags, cwd=tmp_path).json()["outputs"][0]["values"]

    assert noise() != noise()
    assert noise("--seed=0", "--save-state=state") == noise("--seed=0") != noise("--seed=1")
    second = noise("--seed=0", "--repeat=2")
    assert second == noise("--seed=0", "--load-state=state") != noise("--seed=0")
    assert noise("--load-state=state") != noise("--load-state=state")


@pytest.fixture
def refuse(headline, tmp_path):
    """Requires one error, no new file, and an earlier output left as it was."""

    def check(*words, pattern, statuses=(REFUSED,)):
        earlier = tmp_path / "out.npy"
        earlier.write_text("an earlier output")
        before = set(tmp_path.iterdir())
        done = execute(headline, "--output=probabilities=out.npy", *words, cwd=tmp_path)
        done.refused(pattern, statuses)
        assert set(tmp_path.iterdir()) == before
        assert earlier.read_text() == "an earlier output"

    return check


@pytest.mark.parametrize(
    ("array", "pattern"),
    [
        pytest.param(np.zeros((1, 31, 32, 3), np.float32), "(?=.*photo)(?=.*31)", id="size"),
        pytest.param(np.zeros((32, 3), np.float32), "photo", id="rank"),
        pytest.param(np.zeros((1, 32, 32, 3), np.uint8), "(?=.*uint8)(?=.*float32)", id="type"),
        pytest.param(np.array(["text"]), "in.npy", id="strings"),
    ],
)
def test_refuses_an_input_of_the_wrong_shape_or_type(refuse, array, pattern, tmp_path):
    refuse(write_npy(tmp_path / "in.npy", array), pattern=pattern)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda whole: b"", id="empty"),
        pytest.param(lambda whole: whole[:30], id="cut in the header"),
        pytest.param(lambda whole: whole[:-1], id="cut in the data"),
        pytest.param(lambda whole: b"\xff\xd8\xff\xe0\0\x10JFIF" + whole, id="jpeg"),
        pytest.param(lambda whole: whole.replace(b"(1, 32,", b"(-1,32,"), id="negative size"),
        pytest.param(
            lambda whole: whole.replace(
                b"(1, 32, 32, 3), }" + b" " * 18, b"(%d, 32, 32, 3), }" % 2**62
            ),
            id="size that overflows",
        ),
    ],
)
def test_refuses_a_damaged_file(refuse, damage, photo_file, tmp_path):
    (tmp_path / "in.npy").write_bytes(damage(photo_file.read_bytes()))
    refuse("in.npy", pattern="in.npy")


def test_refuses_a_missing_file(refuse):
    refuse("absent.npy", pattern="absent.npy")


def test_refuses_to_run_without_its_input(refuse):
    refuse(pattern="photo", statuses=(REFUSED, WRONG_USAGE))


def test_unknown_input_lists_the_known_ones(refuse, photo_file):
    refuse(
        f"--input=foto={photo_file}", pattern=r"foto.*\bphoto\b", statuses=(REFUSED, WRONG_USAGE)
    )


@pytest.mark.parametrize(
    "flag", ["--frobnicate", "--seed=x", "--threads=many", "--threads=-1", "--bench"]
)
def test_wrong_usage(refuse, photo_file, flag):
    refuse(photo_file, flag, pattern=flag.split("=")[0], statuses=[WRONG_USAGE])


def test_refuses_an_output_in_a_missing_folder(headline, photo_file, tmp_path):
    execute(headline, photo_file, f"--output=probabilities={tmp_path}/absent/o").refused("absent")
