"""Shared and static libraries, their headers, and the programs in examples/ that call them."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, WRONG_USAGE, execute, tfaot
from harness.compare import assert_match, of_whole_model
from harness.devices import SIMULATORS
from harness.draw import Draw
from harness.graphs import trace
from harness.library import FAILED, MISUSE, OK, Allocate, Callbacks, Log, Release, Session

draw = Draw()
CLIENTS = Path(__file__).with_name("clients")
STRICT = ("-pedantic-errors", "-Wall", "-Wextra", "-Werror")
WEIGHTS = draw.floats(96, 96) / 8
X = draw.floats(24, 96)


def make_library(path, function, specs, *flags):
    graph = trace(function, specs)
    kind = {".so": "shared", ".a": "static"}[path.suffix]
    tfaot(graph.save(path.with_suffix(".pb")), f"--emit={kind}", "-o", path, *flags).succeeded()
    return graph


def make_net(path, *flags):
    """It has work enough for two threads."""
    spec = [tf.TensorSpec(X.shape)]
    return make_library(path, lambda x: tf.tanh(x @ WEIGHTS) @ WEIGHTS, spec, *flags)


def build_program(folder, *words, compiler="gcc"):
    program = folder / "program"
    flags = f"-I{folder}", f"-Wl,-rpath,{folder}", "-pthread", "-ldl"
    execute(compiler, *words, *flags, "-o", program).succeeded()
    return program


def check_classes(printed, classify):
    square = np.zeros((1, 32, 32, 3), np.float32)
    square[:, 8:24, 8:24] = 0.75
    found = np.float32([[line.split()[1] for line in printed.splitlines()]])
    assert_match({"probabilities": found}, of_whole_model(classify(square)))


@pytest.mark.parametrize(("kind", "name"), [("shared", "libshapes.so"), ("static", "libshapes.a")])
def test_c_example(kind, name, example, classify, tmp_path):
    tfaot(example, f"--emit={kind}", "-o", tmp_path / name).succeeded()
    source = ROOT / "examples/c/classify.c"
    program = build_program(tmp_path, "-std=c89", *STRICT, source, tmp_path / name)
    done = execute(program).succeeded()
    check_classes(done.stdout, classify)
    assert not done.stderr
    assert "photo" in tfaot("inspect", tmp_path / name).succeeded().stdout


def test_csharp_example(example, classify, tmp_path):
    tfaot(example, "--emit=shared", "-o", tmp_path / "libshapes.so").succeeded()
    source = ROOT / "examples/csharp/Classify.cs"
    execute("mcs", "-unsafe", source, "-out:Classify.exe", cwd=tmp_path).succeeded()
    check_classes(execute("mono", "Classify.exe", cwd=tmp_path).succeeded().stdout, classify)


@pytest.mark.parametrize("ending", [".so", ".a"])
def test_two_models_link_into_one_program(ending, tmp_path):
    def pool(x):
        return tf.nn.depthwise_conv2d(x, np.full((3, 3, 8, 1), 0.5, "f"), [1] * 4, "SAME")

    specs = [tf.TensorSpec([1, 5, 5, 8])]
    paths = [tmp_path / f"{name}{ending}" for name in ("first", "second")]
    first = make_library(paths[0], lambda x: pool(x) + 1, specs)
    second = make_library(paths[1], lambda x: pool(x) * 3, specs, "--targets=x86-64,opencl-c")
    for path in paths:
        table = "--dynamic" if ending == ".so" else "--extern-only"
        names = execute("llvm-nm-22", table, "--defined-only", "-j", path).stdout
        assert {name.split("_")[0] for name in re.findall(r"^\w+$", names, re.M)} == {path.stem}
    program = build_program(tmp_path, CLIENTS / "TwoModels.cpp", *paths, compiler="g++")
    x = np.float32([1, 2, 3, *[0] * 197]).reshape(1, 5, 5, 8)
    expected = second.evaluate({"in0": first.evaluate({"in0": x})["out0"]})
    found = np.float32(execute(program).succeeded().stdout.split()).reshape(x.shape)
    assert_match({"out0": found}, expected)


def test_header_survives_awkward_names(tmp_path):
    module = tf.Module()
    module.f = tf.function(lambda x: {'é */ "??/\\': x + 1}, input_signature=[tf.TensorSpec([2])])
    tf.saved_model.save(module, tmp_path / "saved", {"/* one": module.f})
    tfaot(tmp_path / "saved", "--emit=shared", "-o", tmp_path / "lib3-d.so.1").succeeded()
    assert "model_3_d_session_open(" in (tmp_path / "lib3-d.h").read_text("ascii")
    for language in "-xc -std=c89", "-xc++ -std=c++98":
        words = *language.split(), *STRICT, "-fsyntax-only", tmp_path / "lib3-d.h"
        execute("clang-22", *words).succeeded()


def test_header_does_not_replace_the_users_own(example, tmp_path):
    (tmp_path / "model.h").write_text("mine")
    tfaot(example, "--emit=shared", cwd=tmp_path).refused("model.h.*did not write it")
    assert {path.name for path in tmp_path.iterdir()} == {"model.pb", "model.h"}
    (tmp_path / "model.h").unlink()
    for prefix in "one", "tfaot":
        tfaot(example, "--emit=shared", f"--prefix={prefix}", cwd=tmp_path).succeeded()
        assert f"{prefix}_session_run(" in (tmp_path / "model.h").read_text()
        assert (
            f"T {prefix}_session_run" in execute("llvm-nm-22", "-D", tmp_path / "model.so").stdout
        )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--emit=dll", "choose from exe, shared, static"),
        ("--emit=shared --prefix=a-b", "letters, digits"),
        ("--prefix=net", "goes with --emit"),
        ("--emit=static --os=windows", "--emit=shared gives a DLL"),
        ("--emit=shared --no-libc", "for a Linux executable"),
    ],
)
def test_wrong_usage(flags, cause, example):
    tfaot(example, *flags.split(), cwd=example.parent).refused(cause, [WRONG_USAGE])


def test_library_cannot_print_exit_or_handle_signals(example, tmp_path):
    tfaot(example, "--emit=shared", "--targets=x86-64,sm_86,gfx803", cwd=tmp_path).succeeded()
    listed = execute("llvm-nm-22", "-D", "--undefined-only", "-j", tmp_path / "model.so").stdout
    imports = set(re.findall(r"^\w+", listed, re.M))
    assert "dlopen" in imports
    assert not imports & {"signal", "sigaction", "exit", "_exit", "abort", "printf"}


@pytest.mark.parametrize(("targets", "limit"), [("x86-64", 40e3), ("x86-64,sm_86,gfx803", 130e3)])
def test_runtime_is_small(targets, limit, tmp_path):
    """Against a library of the model's object alone, which cannot run."""
    library, bare = tmp_path / "net.so", tmp_path / "bare.so"
    make_library(library, tf.identity, [tf.TensorSpec([1])], f"--targets={targets}")
    tfaot("net.pb", f"--targets={targets}", "--emit=static", cwd=tmp_path).succeeded()
    execute("ar", "x", "net.a", "model.o", cwd=tmp_path).succeeded()
    execute("ld.lld-22", "-shared", "-s", "model.o", "-o", bare, cwd=tmp_path).succeeded()
    assert library.stat().st_size - bare.stat().st_size <= limit


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """Outputs that are computed, that are an input, and whose size depends on the data."""
    path = tmp_path_factory.mktemp("varied") / "varied.so"
    specs = [tf.TensorSpec([None, 96])]
    graph = make_library(path, lambda x: [x @ WEIGHTS, x, tf.where(x > 0.9)], specs)
    return path, graph.evaluate(graph.feed(X))


def outputs_of(session):
    return {f"out{number}": session.output(number) for number in range(3)}


def test_outputs_go_to_the_callers_memory(varied):
    path, expected = varied
    session = Session(path)
    rooms = [np.zeros_like(X), np.zeros_like(X), np.zeros((X.size, 2), np.int64)]
    assert session.run([X], rooms) == OK
    assert_match(outputs_of(session), expected)
    assert [x.ctypes.data for x in outputs_of(session).values()] == [x.ctypes.data for x in rooms]
    assert session.run([X], [None] * 3) == OK
    assert_match(outputs_of(session), expected)


def test_output_is_computed_in_place(tmp_path):
    """The run fails at its first output, and so copies none."""
    path = tmp_path / "placed.so"
    make_library(path, lambda x: [tf.where(x > 0), x + 1], [tf.TensorSpec(X.shape)])
    session, room = Session(path), np.zeros_like(X)
    assert session.run([X], [np.zeros(1, np.int64), room]) == FAILED
    assert re.search(r"'out0' has shape \d+x2 .* has 8", session.error())
    np.testing.assert_array_equal(room, X + 1)


def test_output_that_outgrows_its_memory_may_spill(varied):
    path, expected = varied
    session, rooms = Session(path), [np.zeros_like(X), None, np.zeros(1, np.int64)]
    session.call("allow_spills")
    assert session.run([X], rooms) == OK
    assert_match(outputs_of(session), expected)
    assert session.output(0).ctypes.data == rooms[0].ctypes.data


def test_overlapping_or_misaligned_output_memory_is_refused(varied):
    session = Session(varied[0])
    room = np.zeros(X.nbytes + 1, np.uint8)
    for rooms, cause in [([X], "overlaps"), ([room, room], "overlaps"), ([room[1:]], "aligned")]:
        assert session.run([X], [*rooms, None, None][:3]) == FAILED
        assert cause in session.error()
    assert session.run([X], [room]) == MISUSE


def test_tensors_come_from_the_callers_allocator(varied):
    path, expected = varied
    live, is_full = {}, False

    def allocate(_, size, alignment):
        block = np.full(size + alignment, 255, np.uint8)
        address = block.ctypes.data + -block.ctypes.data % alignment
        return None if is_full else (live.setdefault(address, block), address)[1]

    def release(_, address):
        del live[address]

    session = Session(path, callbacks=Callbacks(None, Allocate(allocate), Release(release)))
    assert session.run([X]) == OK
    assert_match(outputs_of(session), expected)
    assert any(np.shares_memory(session.output(0), block) for block in live.values())
    is_full = True
    assert session.run([np.tile(X, (9, 1))]) == FAILED
    assert "out of memory" in session.error()
    session.call("close")
    assert not live
    assert Session(path, callbacks=Callbacks(None, Allocate(allocate))).status == MISUSE


def test_log_callback_gets_errors_and_nothing_is_printed(varied, capfd):
    heard = []
    callbacks = Callbacks(log=Log(lambda _, level, text: heard.append((level, text.decode()))))
    session = Session(varied[0], callbacks=callbacks)
    assert (session.run([X]), heard) == (OK, [])
    assert session.run([X.T.copy()]) == FAILED
    assert heard == [(2, session.error())]
    assert capfd.readouterr() == ("", "")


def test_log_callback_gets_what_the_model_prints(tmp_path, capfd):
    @tf.function
    def function(x):
        tf.print("shape", tf.shape(x))
        return x

    make_library(path := tmp_path / "net.so", function, [tf.TensorSpec([None, None])])
    heard = []
    callbacks = Callbacks(log=Log(lambda _, level, text: heard.append((level, text.decode()))))
    capfd.readouterr()
    assert Session(path, callbacks=callbacks).run([np.ones((2, 3), "f")]) == OK
    assert heard == [(3, "shape [2 3]\n")]
    assert capfd.readouterr() == ("", "")


def test_log_callback_gets_each_warning_once(tmp_path):
    path = tmp_path / "net.so"
    make_library(path, tf.tanh, [tf.TensorSpec([None, None])], "--targets=sm_86,x86-64-sse2")
    script = """if True:
        import numpy, pathlib, sys
        from harness.library import *
        log = Log(lambda _, level, text: print(level, text.decode()))
        session = Session(pathlib.Path(sys.argv[1]), "auto", Callbacks(log=log))
        sys.exit(sum(session.run([numpy.ones((2, 2), "f")]) for _ in range(2)))"""
    env = {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE_FAULT": "out-of-memory"}
    done = execute(sys.executable, "-c", script, path, env={**env, "TFAOT_SIMULATE": "sm_86"})
    assert re.fullmatch(r"1 cannot use cuda:0: .*\n1 running on cpu.*\n", done.succeeded().stdout)


def test_sessions_run_concurrently_under_thread_sanitizer(tmp_path):
    make_net(tmp_path / "net.a", "--prefix=tfaot")
    header = (tmp_path / "net.h").read_text()
    names = set(re.findall(r"\b(tfaot|TFAOT)(_\w+)", header))
    other = {"tfaot": "net", "TFAOT": "NET"}
    aliases = (f"#define {other[prefix]}{name} {prefix}{name}\n" for prefix, name in names)
    (tmp_path / "net.h").write_text(header + "".join(aliases))
    # This runtime comes first, so the library's own is left out.
    libraries = ROOT / "build/runtime/libtfaot_runtime_tsan.a", tmp_path / "net.a"
    words = "-fsanitize=thread", CLIENTS / "Threads.c", *libraries
    program = build_program(tmp_path, *words, compiler="clang-22")
    assert not execute(program, "1000").succeeded().stderr


@pytest.mark.parametrize(("device", "chip"), [("cuda", "sm_86"), ("amd", "gfx803")])
def test_sessions_on_a_gpu_share_its_weights(device, chip, tmp_path):
    make_net(tmp_path / "net.so", f"--targets={chip}", "--ptxas=none")
    program = build_program(tmp_path, CLIENTS / "Threads.c", tmp_path / "net.so")
    log = tmp_path / "log"
    env = {"TFAOT_DEVICE": device, "TFAOT_SIMULATE": chip, "TFAOT_SIMULATE_LOG": str(log)}
    execute(program, "2", env={**env, "LD_LIBRARY_PATH": str(SIMULATORS)}).succeeded()
    assert log.read_text().count(f"upload {WEIGHTS.nbytes}\n") == 1


def test_loading_and_unloading_leaks_nothing(tmp_path):
    make_net(tmp_path / "net.so")
    program = build_program(tmp_path, CLIENTS / "Reload.c")
    # Blocks in a thread's cache would count as in use.
    env = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    _, early, late = execute(program, tmp_path / "net.so", env=env).succeeded().stdout.splitlines()
    assert early == late


def test_memory_stays_flat_over_a_million_runs_with_changing_shapes(tmp_path):
    def network(x):
        return tf.nn.relu(x) * 2, tf.where(x[:, 0] > 0)

    make_library(tmp_path / "net.so", network, [tf.TensorSpec([None, 4])])
    program = build_program(tmp_path, CLIENTS / "ChangingShapes.c", tmp_path / "net.so")
    peaks = [int(line) for line in execute(program).succeeded().stdout.split()]
    assert len(peaks) == 10
    # Which sizes the pool holds at one time is a matter of chance.
    assert max(peaks[5:]) <= 1.1 * max(peaks[:2])
