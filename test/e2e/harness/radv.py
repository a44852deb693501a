"""What Mesa's RADV makes of Vulkan shaders for cards that are not there. Nothing is executed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.commands import Word, execute, tfaot
from harness.devices import SIMULATORS

# The RX 580, the HD 7970 and the RX 6800.
FAMILIES = "polaris10", "tahiti", "navi21"
DRIVER = "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json"
SPILLS = "Spilled SGPRs", "Spilled VGPRs", "Scratch size"
MULTIPLY_ADD = re.compile(r"v_(mac|mad|fma|fmac)_f32")


@dataclass(frozen=True)
class Shader:
    kernel: str
    statistics: dict[str, int]
    # Labels and instructions. Empty for a family that RADV cannot disassemble.
    assembly: list[str]

    @property
    def spills(self) -> bool:
        return any(self.statistics[name] for name in SPILLS)

    def main_loop_share(self) -> float | None:
        """Multiply-adds among the instructions of the longest loop that has the most of them."""
        labels = {line[:-1]: at for at, line in enumerate(self.assembly) if line.endswith(":")}
        loops = []
        for end, line in enumerate(self.assembly):
            if "branch" in line and (start := labels.get(line.split()[-1], end)) < end:
                body = [own for own in self.assembly[start : end + 1] if not own.endswith(":")]
                loops.append((sum(bool(MULTIPLY_ADD.match(own)) for own in body), len(body)))
        multiply_adds, length = max(loops, default=(0, 0))
        return multiply_adds / length if multiply_adds else None


def compile_shaders(model: Path, folder: Path, *flags: Word) -> list[Path]:
    """Returns the files of the tuned binary."""
    tfaot(model, "--targets=vulkan", "-o", folder / "artifact", *flags).succeeded()
    tfaot("extract", folder / "artifact", "-o", folder).succeeded()
    return sorted(set(folder.glob("vulkan.*.spv")) - set(folder.glob("vulkan.minimal.*")))


def parse(report: str) -> Shader:
    kernel, *lines = report.splitlines()
    pairs = re.findall(r"^statistic (\d+) (.+)$", report, re.MULTILINE)
    code = [line.partition(";")[0].strip() for line in lines if re.match(r"\t|BB\d+:", line)]
    return Shader(kernel, {name: int(value) for value, name in pairs}, code)


def compile_for(family: str, files: Sequence[Path]) -> list[Shader]:
    env = {"RADV_FORCE_FAMILY": family, "VK_ICD_FILENAMES": DRIVER}
    output = execute(SIMULATORS / "shader-statistics", *files, env=env).succeeded().stdout
    return [parse(report) for report in re.split(r"^shader ", output, flags=re.MULTILINE)[1:]]
