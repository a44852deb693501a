"""System faults, such as a full disk, give an error or a fallback and damage no earlier file."""

import filecmp
import os
import shutil
import signal
import subprocess
import time

import pytest
import tensorflow as tf

from harness.commands import SANITIZED, TFAOT, execute, run_artifact, tfaot
from harness.compare import assert_match
from harness.draw import Draw
from harness.graphs import trace

ONE_TARGET = "--targets=x86-64-sse2"
EARLIER = b"an earlier output"


@pytest.fixture
def earlier(tmp_path):
    """An output that must survive, alone in its folder."""
    (folder := tmp_path / "out").mkdir()
    (folder / "model").write_bytes(EARLIER)
    yield folder / "model"
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"model": EARLIER}


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    weights = Draw().floats(1024, 1024)
    graph = trace(lambda x: x @ weights, [tf.TensorSpec([1, 1024])])
    return graph.save(tmp_path_factory.mktemp("heavy") / "heavy.pb")


@pytest.fixture(scope="module")
def refusing_threads(tmp_path_factory):
    """The environment of a process that can start no thread."""
    folder = tmp_path_factory.mktemp("threads")
    (folder / "none.c").write_text("int pthread_create() { return 11; }")
    execute("gcc", "-shared", "-w", "none.c", "-o", "none.so", cwd=folder).succeeded()
    return {"LD_PRELOAD": str(folder / "none.so")}


@pytest.mark.parametrize("kind", ["--emit=exe", "--emit=static", "--os=windows"])
@pytest.mark.parametrize("room", [1000, 3_000_000], ids=["for the linker", "for the artifact"])
def test_failed_write_is_an_error(heavy, earlier, kind, room):
    words = "prlimit", f"--fsize={room}", TFAOT, heavy, ONE_TARGET, kind, "-o", earlier
    execute(*words).refused("File too large")


def test_unwritable_folder_is_an_error(example):
    tfaot(example, ONE_TARGET, "-o", "/proc/model").refused("cannot write '/proc/model'")


def test_unwritable_tmpdir_is_an_error(example, earlier):
    tfaot(example, ONE_TARGET, "-o", earlier, env={"TMPDIR": "/proc"}).refused("TMPDIR")


@pytest.mark.skipif(bool(SANITIZED), reason="AddressSanitizer cannot start under the limit")
def test_out_of_memory_is_an_error(earlier, tmp_path):
    weights = Draw().floats(4096, 4096)
    model = trace(lambda x: x @ weights, [tf.TensorSpec([1, 4096])]).save(tmp_path / "large.pb")
    words = "prlimit", f"--data={weights.nbytes * 3 // 2}", TFAOT, model, ONE_TARGET, "-o", earlier
    execute(*words).refused("out of memory")


def test_compiler_and_artifact_work_when_no_thread_can_start(
    example, photo, classify, refusing_threads
):
    tfaot(example, cwd=example.parent, env=refusing_threads).succeeded()
    under = "env", *(f"{name}={value}" for name, value in refusing_threads.items())
    photos = {"photo": photo.repeat(64, 0)}
    expected = classify(photos["photo"])
    found = run_artifact(example.with_suffix(""), photos, expected, "--threads=4", under=under)
    assert_match(found, expected)


def test_kill_while_writing_keeps_the_earlier_output(heavy, tmp_path):
    (output := tmp_path / "model").write_bytes(EARLIER)
    (tmp_path / "die.c").write_text("int rename() { return raise(9); }")
    execute("gcc", "-shared", "-w", "die.c", "-o", "die.so", cwd=tmp_path).succeeded()
    env = {"LD_PRELOAD": str(tmp_path / "die.so"), "TMPDIR": str(tmp_path)}
    assert tfaot(heavy, ONE_TARGET, "-o", output, env=env).status == -signal.SIGKILL
    assert output.read_bytes() == EARLIER


def write_ptxas(folder, commands):
    (folder / "ptxas").write_text(f"#!/bin/sh\n{commands}\n")
    (folder / "ptxas").chmod(0o755)
    return "--targets=sm_86", f"--ptxas={folder}/ptxas"


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ("echo no licence; exit 1", "no licence"),
        ("kill -SEGV $$", "Segmentation fault"),
        ("exit 0", "made no cubin"),
        ('echo half > "$4"', "is not a cubin"),
        ("exec sleep 600", "did not finish in 1 s"),
    ],
)
def test_broken_ptxas_is_an_error_with_a_remedy(example, earlier, commands, cause, tmp_path):
    flags = write_ptxas(tmp_path, commands)
    done = tfaot(example, *flags, "-o", earlier, env={"TFAOT_PTXAS_SECONDS": "1"})
    done.refused(f"{cause}.*--ptxas=none")


def test_interruption_leaves_no_temporary_file(example, earlier, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    flags = write_ptxas(tmp_path, f"touch {tmp_path}/started; exec sleep 600")
    words, env = [TFAOT, example, *flags, "-o", earlier], {**os.environ, "TMPDIR": scratch}
    with subprocess.Popen(words, env=env, start_new_session=True) as compiler:
        while compiler.poll() is None and not (tmp_path / "started").exists():
            time.sleep(0.02)
        os.killpg(compiler.pid, signal.SIGTERM)
    assert list(scratch.iterdir()) == []


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    module = tf.Module()
    module.scale = tf.Variable([2.0])
    module.call = tf.function(lambda x: x * module.scale, input_signature=[tf.TensorSpec([1])])
    tf.saved_model.save(module, folder := tmp_path_factory.mktemp("saved"))
    return folder


@pytest.mark.parametrize("model", ["saved", "saved/saved_model.pb"])
@pytest.mark.parametrize(
    "victim",
    ["saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"],
)
def test_model_is_not_overwritten(saved, model, victim, tmp_path):
    shutil.copytree(saved, tmp_path / "saved")
    (tmp_path / "alias").symlink_to("saved")
    tfaot(model, "-o", f"alias/{victim}", cwd=tmp_path).refused("the model")
    assert filecmp.cmp(saved / victim, tmp_path / "saved" / victim, shallow=False)


def test_model_is_not_overwritten_behind_a_link(saved, tmp_path):
    index = shutil.copytree(saved, tmp_path / "saved") / "variables/variables.index"
    index.symlink_to(index.rename(tmp_path / "blob"))
    tfaot("saved", "-o", "blob", cwd=tmp_path).refused("the model")


def test_import_library_overwrites_only_an_import_library(example, tmp_path):
    words = example, ONE_TARGET, "--os=windows", "--emit=shared"
    for _ in range(2):
        tfaot(*words, cwd=tmp_path).succeeded()
    (tmp_path / "model.lib").write_bytes(EARLIER)
    tfaot(*words, cwd=tmp_path).refused("model.lib.*import library")


def test_footer_of_an_index_is_not_trusted(saved, tmp_path):
    index = shutil.copytree(saved, tmp_path / "saved") / "variables/variables.index"
    table = index.read_bytes()
    index.write_bytes(table[:-48] + (b"\0\0\0\xfd" + b"\xff" * 8 + b"\1").ljust(40) + table[-8:])
    tfaot("saved", cwd=tmp_path).refused("is damaged")


def test_failed_write_during_extract_keeps_the_earlier_files(headline, tmp_path):
    def files():
        return {file.name: file.read_bytes() for file in tmp_path.iterdir()}

    tfaot("extract", headline, "-o", tmp_path).succeeded()
    before = files()
    execute("prlimit", "--fsize=1000", TFAOT, "extract", headline, "-o", tmp_path).refused("large")
    assert files() == before


def test_odd_folder_name_and_closed_stderr_do_not_change_the_artifact(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "100%")
    execute("sh", "-c", f'"$0" . {ONE_TARGET} 2>&-', TFAOT, cwd=folder).succeeded()
    tfaot(".", ONE_TARGET, "-o", folder / "again", cwd=folder).succeeded()
    assert filecmp.cmp(folder / "100%", folder / "again", shallow=False)


def test_model_is_not_overwritten_by_an_import_library(example, tmp_path):
    model = example.rename(tmp_path / "net.lib")
    tfaot(model, "--os=windows", "--emit=shared", cwd=tmp_path).refused("net.lib.*the model")


@pytest.mark.parametrize(
    "flags",
    [
        "--targets=gfx803,sm_86,opencl,x86-64-avx2",
        f"{ONE_TARGET} --emit=static",
        f"{ONE_TARGET} --emit=shared --os=windows",
        f"{ONE_TARGET} --emit=libtensorflow",
    ],
)
def test_same_bytes_from_any_folder_and_any_number_of_cores(example, flags, tmp_path):
    def build(name, *under):
        (folder := tmp_path / name).mkdir()
        words = *under, TFAOT, shutil.copy(example, folder), *flags.split()
        execute(*words, cwd=folder, env={"TMPDIR": str(folder)}).succeeded()
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    files = build("here")
    assert files == build("somewhere else", "taskset", "-c", str(min(os.sched_getaffinity(0))))
    for path in tmp_path, TFAOT.parents[2], "/usr/include", "/usr/lib/":
        assert not [name for name, content in files.items() if os.fsencode(path) in content]
