"""Every instruction that multiplies bytes, on the shapes that the schedule treats differently."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harness.commands import compile_model, execute, tfaot
from harness.devices import FOREIGN_DEVICES, KNOWN_DEVICES, Device
from harness.lite import LiteModel, constant, options, result
from harness.lite_table import Operator, check_operators
from lite.operators.test_layers import draw, layer, window

NAMED = {device.name: device for device in (*KNOWN_DEVICES, *FOREIGN_DEVICES)}
VNNI = Device("cpu:avx512vnni", "x86-64-avx512vnni", ("avx512_vnni",))
AVX_VNNI = Device("cpu:avxvnni", "x86-64-avxvnni", ("avx_vnni",))
HOST_FLAGS = set(Path("/proc/cpuinfo").read_text().split())


def arm(variant, processor):
    usual = NAMED["aarch64"]
    return replace(usual, kind=f"cpu:{variant}", emulator=(*usual.emulator, "-cpu", processor))


def convolution(name, x, w, mode="int8", **settings):
    return layer(name, "CONV_2D", mode, x, w, window("Conv2D", **settings))


def dense(name, rows, depth, columns, mode="int8"):
    settings = options("FullyConnected")
    return layer(name, "FULLY_CONNECTED", mode, (rows, depth), (columns, depth), settings)


def extremes(name, x, w):
    """A 16-bit sum of two such products would saturate."""
    case = dense(name, 3, 64, 16)
    fed, weights, _ = case.inputs
    inputs = [
        replace(operand, value=np.full_like(operand.value, value))
        for operand, value in ((fed, x), (weights, w))
    ]
    return replace(case, inputs=inputs, outputs=[result("int8", fed.scale * 40, 0)])


def odd_scales(name, factors):
    """Channels that training left dead have tiny scales and huge biases."""
    case = convolution(name, (1, 5, 5, 8), (16, 1, 1, 8))
    x, w, b = case.inputs
    scales = np.float32(w.scale) * np.resize(np.float32(factors), 16)
    bias = np.clip(b.value / np.resize(factors, 16), -(2**30), 2**30).astype(np.int32)
    inputs = [x, replace(w, scale=scales), constant(bias, np.float32(x.scale) * scales)]
    return replace(case, inputs=inputs)


def ties(activation):
    """With a multiplier of 1/8, both roundings meet ties of either sign."""
    x = replace(draw.fed("int8", 40, 4), scale=0.5, zero_point=0)
    w = constant(draw.integers("int8", 16, 4) // 64, 0.25)
    settings = options("FullyConnected", fused_activation_function=activation)
    return Operator(
        f"ties_{activation}", "FULLY_CONNECTED", [x, w], [result("int8", 1, 3)], settings
    )


CASES = [
    convolution("three_channels", (1, 21, 19, 3), (32, 3, 3, 3), strides=(2, 2), activation="RELU"),
    convolution("one_channel", (1, 12, 9, 1), (10, 5, 4, 1)),
    convolution("several_blocks", (2, 13, 13, 24), (144, 1, 1, 24), activation="RELU6"),
    convolution("long_rows", (1, 7, 7, 130), (40, 3, 3, 130)),
    convolution("even_width", (1, 5, 6, 32), (48, 3, 3, 32), activation="RELU"),
    convolution("odd_width", (2, 4, 7, 64), (35, 3, 3, 64), "uint8"),
    convolution("unpadded", (1, 6, 9, 32), (32, 1, 3, 32), padding="VALID"),
    convolution("row_sums", (1, 9, 9, 6), (17, 3, 3, 6), "uint8"),
    # A row ends in a masked store of one lane, which must not touch the next row.
    layer(
        "one_lane",
        "DEPTHWISE_CONV_2D",
        "int8",
        (1, 9, 5, 33),
        (1, 3, 3, 33),
        window("DepthwiseConv2D", "VALID", strides=(2, 2), depth_multiplier=1),
        axis=3,
    ),
    dense("one_row", 1, 301, 150),
    dense("one_column", 9, 18, 1),
    dense("thin", 1, 70, 3, "uint8"),
    dense("prefetched", 30, 1024, 160),
    extremes("highest", 127, 127),
    extremes("lowest", -128, -127),
    odd_scales("dead_channels", [1, 1e-6, 1e-9, 1e-3]),
    odd_scales("scaled_up", [1, 3000]),
    ties("NONE"),
    ties("RELU"),
]
CPUS = [d for d in (*KNOWN_DEVICES, VNNI, AVX_VNNI) if d.kind.startswith("cpu")]


@pytest.mark.parametrize("dynamic", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("more", [[], [VNNI]], ids=["signed", "unsigned"])
def test_each_x86_variant_gives_the_reference_kernels_bits(more, dynamic, tmp_path_factory):
    """With VNNI among the targets, all of them take the left operand as unsigned."""
    cpus = [
        d for d in CPUS if HOST_FLAGS.issuperset(d.cpu_flags) and (more or "vnni" not in d.kind)
    ]
    check_operators(CASES, cpus, dynamic, tmp_path_factory, more)


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("cuda:sm_86", [VNNI]),
        ("amd:gfx1030", [VNNI]),
        *(
            pytest.param(name, more, marks=pytest.mark.slow)
            for name, more in [
                ("cuda:sm_86", []),
                ("amd:gfx1030", []),
                ("amd:gfx803", [VNNI]),
                ("pocl:source", []),
            ]
        ),
    ],
)
def test_each_gpu_gives_the_reference_kernels_bits(name, more, tmp_path_factory):
    check_operators(CASES, [NAMED[name]], False, tmp_path_factory, more)


@pytest.mark.slow
@pytest.mark.parametrize(
    "devices",
    [[arm("dotprod", "max"), arm("neon", "cortex-a53")], [NAMED["armv7"]], [NAMED["i686"]]],
    ids=["aarch64", "armv7", "i686"],
)
def test_each_emulated_processor_gives_the_reference_kernels_bits(devices, tmp_path_factory):
    check_operators(CASES, devices, False, tmp_path_factory)


def one_layer(folder, mode="int8"):
    dense("layer", 64, 64, 64, mode).add_to(model := LiteModel())
    return model.save(folder / "model.tflite")


@pytest.mark.parametrize(
    ("target", "instruction"),
    [
        ("x86-64-sse2", "pmaddwd"),
        ("x86-64-avx2", "vpmaddwd"),
        ("x86-64-avxvnni", "vpdpbusd"),
        ("x86-64-avx512vnni", "vpdpbusd"),
        ("aarch64", "sdot"),
    ],
)
def test_a_cpu_uses_its_dot_product(target, instruction, tmp_path):
    artifact = compile_model(one_layer(tmp_path), f"--targets={target}")
    code = execute("llvm-objdump-22", "--disassemble", artifact).succeeded().stdout
    assert f"\t{instruction}\t" in code


@pytest.mark.parametrize(
    ("target", "instruction"),
    [("sm_61", "dp4a"), ("gfx906", "v_dot4_i32_i8"), ("gfx1100", "v_dot4_i32_iu8")],
)
def test_a_gpu_uses_its_dot_product(target, instruction, tmp_path):
    artifact = compile_model(one_layer(tmp_path), f"--targets={target}", "--ptxas=none")
    tfaot("extract", artifact, "-o", tmp_path / "code").succeeded()
    (file,) = (tmp_path / "code").glob(f"{target}*")
    disassembled = execute("llvm-objdump-22", "--disassemble", file)
    assert instruction in (file.read_text() if file.suffix == ".ptx" else disassembled.stdout)


@pytest.mark.parametrize(("mode", "carries_them"), [("int8", True), ("float32", False)])
def test_only_a_model_that_multiplies_bytes_carries_the_vnni_variants(mode, carries_them, tmp_path):
    artifact = compile_model(one_layer(tmp_path, mode))
    devices = execute(artifact, "--list-devices").succeeded().stdout
    assert ("cpu:avx512vnni" in devices) == ("cpu:avxvnni" in devices) == carries_them


def test_a_processor_without_dot_products_takes_plain_neon(tmp_path):
    artifact = compile_model(one_layer(tmp_path), "--targets=aarch64")
    for processor, device in ("max", "cpu:dotprod"), ("cortex-a53", "cpu:neon"):
        report = execute(*arm("", processor).emulator, artifact, "--bench=1", "--json").json()
        assert report["device"] == device
