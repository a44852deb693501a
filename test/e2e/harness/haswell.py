"""The simulated Haswell machine of test/simulators/opencl, and the log that it keeps."""

from dataclasses import dataclass
from pathlib import Path

from harness.commands import tfaot
from harness.devices import SIMULATORS

VENDORS = SIMULATORS / "opencl"


@dataclass(frozen=True)
class Haswell:
    log: Path

    def env(self, driver: str = "haswell", **more: str) -> dict[str, str]:
        if not VENDORS.exists():
            raise AssertionError(f"there is no {VENDORS}; run tools/test")
        return {
            "OCL_ICD_VENDORS": str(VENDORS),
            "OCL_ICD_PLATFORM_SORT": "none",  # The loader would put the GPU first.
            "TFAOT_SIMULATE": driver,
            "TFAOT_SIMULATE_LOG": str(self.log),
            **more,
        }

    def events(self, *kinds: str) -> list[list[str]]:
        """The words of the last run's lines of those kinds."""
        lines = [line.split() for line in self.log.read_text().splitlines()]
        return [words for words in lines if words[0] in kinds]

    def builds(self) -> list[str]:
        return [f"{device} {form}" for _, device, form in self.events("build")]

    def peak_bytes(self) -> int:
        return max(int(total) for _, _, total in self.events("allocate"))


def planned_bytes(artifact: Path) -> tuple[int, int]:
    """The size of the weights, and of the arena on a GPU."""
    report = tfaot("inspect", artifact, "--json").json()
    return report["weight_bytes"], report["gpu_arena_bytes"]
