"""Prints RADV's statistics of the Vulkan shaders."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.case import Case
from bench.markdown import MISSING, notes, row, table
from harness.radv import FAMILIES, Shader, compile_for, compile_shaders

STATISTICS = "VGPRs", "SGPRs", "Subgroups per SIMD", "Instructions", "Latency", "Inverse Throughput"
LOOP = "Multiply-adds in the main loop"


def loop_share(shader: Shader) -> str:
    share = shader.main_loop_share()
    return MISSING if share is None else f"{share:.1%}"


def print_kernels(name: str, family: str, shaders: Sequence[Shader]) -> None:
    table(f"{name} on {family}, RADV's estimates", "Kernel", *STATISTICS, "Spills", LOOP)
    for shader in shaders:
        figures = (shader.statistics[statistic] for statistic in STATISTICS)
        row(shader.kernel, *figures, "**yes**" if shader.spills else "no", loop_share(shader))


def print_summary(name: str, family: str, shaders: Sequence[Shader]) -> None:
    spilling = sum(shader.spills for shader in shaders)
    registers = max(shader.statistics["VGPRs"] for shader in shaders)
    waves = min(shader.statistics["Subgroups per SIMD"] for shader in shaders)
    share = loop_share(shaders[0]) if len(shaders) == 1 else ""
    row(name, family, len(shaders), f"**{spilling}**" if spilling else 0, registers, waves, share)


def print_statistics(
    cases: Sequence[Case], flags: Sequence[str], scratch: Path, by_kernel: bool
) -> None:
    if not by_kernel:
        columns = "Kernels", "With spills or scratch", "Most VGPRs", "Fewest waves on a SIMD", LOOP
        table("Vulkan shaders, RADV's estimates", "Model", "Family", *columns)
    for case in cases:
        print(f"compiling {case.name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            files = compile_shaders(case.model, Path(folder), *case.flags(), *flags)
            for family in FAMILIES:
                shaders = compile_for(family, files)
                (print_kernels if by_kernel else print_summary)(case.name, family, shaders)
    notes(["RADV compiled these for cards that are not there. Nothing was executed or timed"])
