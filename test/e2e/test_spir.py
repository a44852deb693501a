"""Rules of SPIR and SPIR-V that old drivers enforce, but the suite's newer drivers do not."""

import re

import pytest

from harness.commands import ROOT, execute, tfaot

each_width = pytest.mark.parametrize("bits", [32, 64])


@pytest.fixture(scope="module")
def binaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spir")
    tfaot(ROOT / "examples/shapes/model.pb", "--targets=opencl", "-o", folder / "model").succeeded()
    tfaot("extract", folder / "model", "-o", folder).succeeded()
    return folder


def output_of(*command):
    return execute(*command).succeeded().stdout


@each_width
def test_spir_has_only_the_blocks_and_records_of_llvm_3_2(binaries, bits):
    file = binaries / f"spir{bits}.bc"
    assert file.read_bytes().startswith(b"BC\xc0\xde")
    dump = output_of("llvm-bcanalyzer-22", "--dump", "--disable-histogram", file)
    blocks = {"MODULE", "PARAMATTR", "TYPE", "CONSTANTS", "METADATA", "FUNCTION"}
    assert set(re.findall(r"<(\w+?)_BLOCK\w* NumWords", dump)) == blocks
    assert "<VERSION op0=0/>" in dump
    assert "<POINTER " in dump
    assert not re.search("<(OPAQUE_POINTER|INST_GEP|INST_STORE|INST_UNOP) ", dump)


@each_width
def test_spir_describes_its_kernels_and_calls_only_opencl(binaries, bits):
    text = output_of("llvm-dis-22", binaries / f"spir{bits}.bc", "-o", "-")
    assert f'target triple = "spir{"" if bits == 32 else bits}-unknown-unknown"' in text
    listed = re.search(r"^!opencl.kernels = (.*)", text, re.MULTILINE)[1].split(",")
    assert len(listed) == text.count("define spir_kernel") > 0
    for key in "addr_space", "access_qual", "type", "type_qual", "base_type", "name":
        assert f'!"kernel_arg_{key}"' in text
    assert {name[:2] for name in re.findall(r"^declare .*? @(.+?)\(", text, re.MULTILINE)} == {"_Z"}
    assert not re.search(r"\b(double|poison|freeze|switch)\b", text)


@each_width
def test_spirv_is_version_1_0_and_has_no_null_constant(binaries, bits):
    text = output_of("spirv-dis", binaries / f"spirv{bits}.spv")
    assert "; Version: 1.0" in text
    assert f"OpMemoryModel Physical{bits} OpenCL" in text
    assert not re.search("OpConstantNull|Float64", text)
