"""Reads each kernel's registers and spills from what AMD's and NVIDIA's assemblers report."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.binaries import assemble, readelf

REGISTER_BYTES = 4


@dataclass(frozen=True)
class Registers:
    vectors: int
    scalars: int
    # A work-item's scratch memory or stack, and its spills.
    spilled_bytes: int


def number(pattern: str, text: str) -> int:
    [found] = re.findall(pattern, text)
    return int(found)


def read_ptxas_report(report: str) -> dict[str, Registers]:
    return {
        text.partition("'")[0]: Registers(
            vectors=number(r"Used (\d+) registers", text),
            scalars=0,
            spilled_bytes=max(
                number(r"(\d+) bytes stack frame", text), number(r"(\d+) bytes spill stores", text)
            ),
        )
        for text in report.split("Compiling entry function '")[1:]
    }


def read_code_object_notes(notes: str) -> dict[str, Registers]:
    """A scalar that spills to a lane of a vector register counts too."""
    kernels = {}
    for text in re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]:
        [name] = re.findall(r"\.symbol: +(\S+)\.kd", text)
        spills = sum(number(rf"\.{kind}gpr_spill_count: +(\d+)", text) for kind in "sv")
        kernels[name] = Registers(
            vectors=number(r"\.vgpr_count: +(\d+)", text),
            scalars=number(r"\.sgpr_count: +(\d+)", text),
            spilled_bytes=max(
                number(r"\.private_segment_fixed_size: +(\d+)", text), REGISTER_BYTES * spills
            ),
        )
    return kernels


def read_registers(binary: Path) -> dict[str, Registers]:
    if binary.suffix == ".ptx":
        return read_ptxas_report(assemble(binary.read_text(), binary.stem))
    return read_code_object_notes(readelf("--notes", binary))
