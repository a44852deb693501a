"""Executables for other processors, for old and bare Linux, and for Windows, under emulation."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, execute, input_flags, run_artifact, tfaot
from harness.compare import assert_match
from harness.devices import FOREIGN_DEVICES, LAVAPIPE, MINIMAL_VULKAN, SIMULATORS
from harness.draw import Draw
from harness.graphs import control_flow_v1, trace

draw = Draw()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tfaot"
WINE = ROOT / "tools/under-wine"
SYSTEM_FOLDER = CACHE / "wine/drive_c/windows/system32"
EMULATORS = {device.target: device.emulator for device in FOREIGN_DEVICES}
FILTER, DEPTHWISE, DENSE = draw.floats(3, 3, 16, 32), draw.floats(3, 3, 32, 1), draw.floats(32, 10)
needs_wine32 = pytest.mark.skipif(
    not Path("/usr/lib/wine/wine").exists(), reason="there is no 32-bit Wine"
)


@control_flow_v1()
def network(image, longs):
    """It has each CPU schedule, and the arithmetic that a 32-bit processor calls helpers for."""
    x = tf.nn.relu(tf.nn.conv2d(image, FILTER, 1, "SAME"))
    x = tf.reduce_mean(tf.nn.depthwise_conv2d(x, DEPTHWISE, [1, 2, 2, 1], "SAME"), [1, 2])
    _, y = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, tf.sin(y) * 2), [0, x @ DENSE])
    divisors = tf.reverse(longs, [0]) // 1000 + 7
    narrow, positive = tf.cast(longs, tf.int32), tf.cast(tf.abs(longs), tf.uint64)
    integers = [
        longs // divisors,
        longs % divisors,
        narrow // (narrow % 50 + 1),
        tf.unique(longs % 5),
    ]
    floats = [tf.cast(n, t) for n in (longs, positive) for t in (tf.float32, tf.float64)]
    return tf.nn.softmax(y), integers, floats, [tf.cast(x / 3, tf.int64) for x in floats]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """Compiles the network, and gives what runs the result and checks it."""
    folder = tmp_path_factory.mktemp("platforms")
    graph = trace(network, [tf.TensorSpec([None, 20, 18, 16]), tf.TensorSpec([None], tf.int64)])
    longs = draw.ints(37, low=-(2**62), high=2**62, dtype=np.int64) >> draw.ints(37, high=48)
    inputs = graph.feed(draw.floats(2, 20, 18, 16), longs)
    expected, model = graph.evaluate(inputs), graph.save(folder / "model.pb")

    def check(flags, under, *options, prepare=lambda artifact: None):
        artifact = tmp_path_factory.mktemp("artifact") / "model.exe"
        tfaot(model, *flags.split(), "-o", artifact).succeeded()
        prepare(artifact)
        found = run_artifact(artifact, inputs, expected, "--threads=3", *options, under=under)
        assert_match(found, expected)
        return artifact

    return check


@pytest.mark.parametrize("target", EMULATORS)
def test_executable_runs_on_each_linux_architecture(sample, target):
    artifact = sample(f"--targets={target}", EMULATORS[target])
    assert tfaot("inspect", artifact, "--json").json()["platform"] == f"{target}-linux"


@pytest.mark.parametrize("target", ["x86-64-sse2", *EMULATORS])
def test_executable_runs_without_libc(sample, target):
    under = EMULATORS.get(target, [])[:1]
    artifact = sample(f"--targets={target} --no-libc", under)
    headers = execute("llvm-readelf-22", "--segments", artifact).succeeded().stdout
    assert "LOAD" in headers
    assert not re.search("INTERP|DYNAMIC", headers)
    execute(*under, artifact, "absent.npy", "other.npy").refused("absent.npy.*No such file")
    report = execute(*under, artifact, "--bench=2", "--json", env={"TFAOT_DEVICE": "cpu"}).json()
    assert report["median_ms"] > 0


@pytest.mark.parametrize("target", EMULATORS)
@pytest.mark.parametrize("kind", ["shared", "static"])
def test_library_links_for_another_processor(target, kind, example, tmp_path):
    tfaot(example, f"--targets={target}", f"--emit={kind}", "-o", tmp_path / "shapes").succeeded()
    assert (
        "T shapes_session_run_into"
        in execute("llvm-nm-22", "-D" if kind == "shared" else "-g", tmp_path / "shapes").stdout
    )


def test_arm_without_neon_gets_an_error(example):
    tfaot(example, "--targets=armv7", cwd=example.parent).succeeded()
    under = *EMULATORS["armv7"], "-cpu", "cortex-r5f"
    execute(*under, example.with_suffix(""), "--bench=1").refused("lacks NEON")


@pytest.mark.skipif(not os.environ.get("TFAOT_TEST_CONDA"), reason="needs tools/setup --conda")
@pytest.mark.parametrize("version", ["2.12", "2.17"])
def test_executable_runs_on_old_glibc(sample, version, tmp_path):
    libraries = CACHE / f"glibc-{version}/x86_64-conda-linux-gnu/sysroot/lib64"
    (tmp_path / "ld.so").symlink_to(next(libraries.glob(f"ld-{version}*")))

    def use_old_loader(artifact):
        """Running the loader as a program would hide what it does only as an interpreter."""
        usual = b"/lib64/ld-linux-x86-64.so.2"
        artifact.write_bytes(
            artifact.read_bytes().replace(usual, b"ld.so".ljust(len(usual), b"\0"))
        )

    under = ["env", f"--chdir={tmp_path}", f"LD_LIBRARY_PATH={libraries}"]
    artifact = sample("--targets=x86-64-sse2,sm_86 --ptxas=none", under, prepare=use_old_loader)
    assert f"{libraries}/libc.so.6" in execute(*under, "LD_TRACE_LOADED_OBJECTS=1", artifact).stdout


def test_gpu_beside_a_processor_without_ssse3(sample):
    settings = f"-E LD_LIBRARY_PATH={SIMULATORS} -E TFAOT_SIMULATE=sm_86"
    under = f"qemu-x86_64 -cpu phenom {settings}".split()
    sample("--targets=sm_86,x86-64 --ptxas=none", under, "--device=cuda")


@pytest.mark.parametrize("target", ["x86-64", pytest.param("i686", marks=needs_wine32)])
def test_executable_runs_on_windows(sample, target):
    artifact = sample(f"--targets={target} --os=windows", [WINE])
    assert tfaot("inspect", artifact, "--json").json()["platform"] == f"{target}-windows"


@pytest.mark.parametrize("target", ["x86-64-sse2,sm_86", "i686"])
@pytest.mark.parametrize("kind", ["exe", "shared"])
def test_windows_imports_only_from_the_system(target, kind, example, tmp_path):
    flags = f"--targets={target},gfx803", "--os=windows", f"--emit={kind}", "--ptxas=none"
    tfaot(example, *flags, cwd=tmp_path).succeeded()
    image = tmp_path / {"exe": "model.exe", "shared": "model.dll"}[kind]
    imports = execute("llvm-readobj-22", "--coff-imports", image).succeeded().stdout
    assert set(re.findall(r"Name: (\S+)", imports)) == {"kernel32.dll", "msvcrt.dll"}
    carried = {binary["target"] for binary in tfaot("inspect", image, "--json").json()["binaries"]}
    assert "opencl-c" in carried
    assert "gfx803" not in carried


def test_windows_takes_unicode_and_long_paths(example, photo, classify, tmp_path):
    folder = tmp_path.joinpath("模型 é 🙂", *["long" * 20] * 4)
    folder.mkdir(parents=True)
    tfaot(example, "--os=windows", cwd=tmp_path).succeeded()
    words = WINE, tmp_path / "model.exe", *input_flags({"photo": photo}, folder)
    for _ in range(2):
        execute(*words, "-o", folder / "结果.npy").succeeded()
    assert_match({"probabilities": np.load(folder / "结果.npy")}, classify(photo))
    assert len(list(folder.iterdir())) == 2
    execute(*words[:2], "缺.npy").refused("cannot read '缺.npy': File not found")


def build_for_windows(architecture, *words):
    flags = (
        f"--target={architecture}-w64-windows-gnu",
        "-fuse-ld=lld",
        "-nostdlib",
        "-ffreestanding",
    )
    execute("clang-22", *flags, *words).succeeded()


@pytest.mark.parametrize("target", ["x86-64", pytest.param("i686", marks=needs_wine32)])
def test_program_calls_a_dll_through_its_import_library(target, tmp_path):
    graph = trace(lambda x: x * 6, [tf.TensorSpec([], tf.int32)])
    flags = f"--targets={target}", "--os=windows", "--emit=shared"
    tfaot(graph.save(tmp_path / "net.pb"), *flags, cwd=tmp_path).succeeded()
    words = Path(__file__).with_name("clients") / "CallDll.c", tmp_path / "net.lib", f"-I{tmp_path}"
    build_for_windows(target.replace("-", "_"), *words, "-o", tmp_path / "program.exe")
    assert execute(WINE, tmp_path / "program.exe").status == 42


def test_armv7_strides_correctly_over_partly_read_rows(tmp_path):
    def merge(places):
        entries = tf.SparseTensor(places, tf.ones(tf.shape(places)[:1]), [99] * 3)
        return tf.sparse.reduce_sum(entries, 0, output_is_sparse=True).indices

    graph = trace(merge, [tf.TensorSpec([None, 3], tf.int64)])
    inputs = graph.feed(Draw().ints(9, 3, high=99).astype(np.int64))
    tfaot(graph.save(tmp_path / "model.pb"), "--targets=armv7", cwd=tmp_path).succeeded()
    found = run_artifact(tmp_path / "model", inputs, graph.outputs, under=EMULATORS["armv7"])
    assert_match(found, graph.evaluate(inputs))


def test_windows_loads_cuda_from_the_system_folder_alone(example, photo, classify, tmp_path):
    def install(folder, name, *defines):
        source = Path(__file__).with_name("clients") / "StandInCuda.c"
        words = "-shared", f'-DNAME="{name}"', *defines, source
        build_for_windows("x86_64", *words, "-o", folder / "nvcuda.dll")

    def call(*flags):
        return execute(WINE, "model.exe", *flags, cwd=tmp_path)

    flags = (
        "--os=windows",
        "--targets=sm_86,x86-64-sse2",
        "--ptxas=none",
        "--input=photo=64x32x32x3",
    )
    tfaot(example, *flags, cwd=tmp_path).succeeded()
    install(tmp_path, "Planted")
    call("--device=cuda", "--bench=1").refused(r"system32\\nvcuda.dll.*install NVIDIA's driver")
    try:
        install(SYSTEM_FOLDER, "Stand-in")
        assert "Stand-in, sm_86" in call("--list-devices").succeeded().stdout
        photos = np.tile(photo, (64, 1, 1, 1))
        done = call(*input_flags({"photo": photos}, tmp_path), "-o=out.npy").succeeded()
        install(SYSTEM_FOLDER, "Stand-in", "-DCRASHES")
        crashed = call(*input_flags({"photo": photos}, tmp_path), "-o=after.npy").succeeded()
    finally:
        (SYSTEM_FOLDER / "nvcuda.dll").unlink(missing_ok=True)
    assert re.search("cuda:0: .*a kernel failed.*running on cpu", done.stderr, re.DOTALL)
    assert re.search("cuda: its driver crashed.*running on cpu", crashed.stderr, re.DOTALL)
    for file in "out.npy", "after.npy":
        assert_match({"probabilities": np.load(tmp_path / file)}, classify(photos))


def test_windows_runs_a_gfx_target_through_opencl(example, photo, classify, tmp_path):
    """Wine's OpenCL.dll passes the calls on to this machine's driver."""
    tfaot(example, "--os=windows", "--targets=gfx803", cwd=tmp_path).succeeded()
    under, artifact = [ROOT / "tools/on-driver", "pocl", WINE], tmp_path / "model.exe"
    found = run_artifact(artifact, {"photo": photo}, ["probabilities"], under=under)
    assert_match(found, classify(photo))
    execute(*under, artifact, "--device=amd", "--bench=1").refused("only through Vulkan or OpenCL")


@pytest.mark.slow
@pytest.mark.parametrize("device", [LAVAPIPE, MINIMAL_VULKAN], ids=lambda device: device.format)
def test_windows_runs_a_gfx_target_through_vulkan(device, example, photo, classify, tmp_path):
    tfaot(example, "--os=windows", "--targets=gfx803", cwd=tmp_path).succeeded()
    under, artifact = [*device.launcher(), WINE, "--display"], tmp_path / "model.exe"
    found = run_artifact(artifact, {"photo": photo}, ["probabilities"], device.flag, under=under)
    assert_match(found, classify(photo))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--targets=x86-64,aarch64", "one host architecture"),
        ("--targets=aarch64 --os=windows", "for x86-64 and i686"),
        ("--targets=armv7,sm_53", "sm_53 needs a 64-bit host"),
        ("--targets=cortex-m4", "add --os=none"),
        ("--targets=x86-64,sm_86 --no-libc", "for CPUs alone"),
    ],
)
def test_impossible_combination_of_flags_is_refused(flags, cause, example):
    tfaot(example, *flags.split(), cwd=example.parent).refused(cause)


def test_jetson_artifact_looks_for_cuda(sample):
    artifact = sample("--targets=aarch64,sm_87 --ptxas=none", EMULATORS["aarch64"])
    execute(*EMULATORS["aarch64"], artifact, "--device=cuda", "--bench=1").refused("libcuda.so.1")


def test_native_is_what_this_machine_would_choose(example, headline):
    tfaot(example, "--targets=native", cwd=example.parent).succeeded()
    native, best = (
        execute(artifact, "--device=cpu", "--bench=1", "--json").json()["binary"]
        for artifact in (example.with_suffix(""), headline)
    )
    assert native == best
