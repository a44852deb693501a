"""The devices that tests run on.

By default each table of ops runs on a sample of them. TFAOT_TEST_DEVICES=all runs every table on
every device, and a list such as cpu:avx2,amd:gfx803 runs every test on just those. An emulated
processor, such as armv7, must be named alone. TFAOT_TEST_CONDA=1 adds the driver that
`tools/setup --conda` installs.
"""

import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness.commands import ROOT, run_artifact
from harness.compare import Array, Tensors

SIMULATORS = ROOT / "build/simulators"
CHOSEN = os.environ.get("TFAOT_TEST_DEVICES", "")
STAND_INS = {"cuda": "libcuda.so.1", "amd": "libhsa-runtime64.so.1"}


@dataclass(frozen=True)
class Device:
    kind: str  # as --device spells it
    target: str
    cpu_flags: tuple[str, ...] = ()  # what it needs of the host, as /proc/cpuinfo spells it
    driver: str = ""  # lavapipe, or for OpenCL as tools/on-driver spells it
    format: str = ""  # as TFAOT_OPENCL_FORMAT spells it, or for lavapipe "tuned" or "minimal"
    emulator: tuple[str, ...] = ()  # for another architecture than the host's

    @property
    def is_simulated(self) -> bool:
        return self.kind in STAND_INS

    @property
    def has_float64(self) -> bool:
        return self.driver != "rusticl" and self.format != "minimal"

    @property
    def cuts_loops(self) -> bool:
        return self.driver in {"rusticl", "lavapipe"}

    @property
    def is_interpreted(self) -> bool:
        return self.driver in {"oclgrind", "translator"}

    @property
    def sampling_weight(self) -> int:
        """A driver that compiles its kernels takes several times as long as a simulator."""
        return 6 if self.is_simulated else 2 if self.is_interpreted else 1

    @property
    def name(self) -> str:
        if self.emulator:
            return self.target
        if self.driver:
            return f"{self.driver}:{self.format}"
        return f"{self.kind}:{self.target}" if self.is_simulated else self.kind

    @property
    def flag(self) -> str:
        return f"--device={self.kind}"

    def launcher(self) -> list[str]:
        """What comes before the artifact in a command."""
        if self.kind == "vulkan":
            disguise = ["TFAOT_DISGUISE=minimal,discrete"] if self.format == "minimal" else []
            return ["env", *disguise, str(ROOT / "tools/on-lavapipe")]
        if self.driver:
            forced = f"TFAOT_OPENCL_FORMAT={self.format}"
            return ["env", forced, str(ROOT / "tools/on-driver"), self.driver]
        if not self.is_simulated:
            return list(self.emulator)
        if not (stand_in := SIMULATORS / STAND_INS[self.kind]).exists():
            raise AssertionError(f"there is no {stand_in}; run tools/test")
        return ["env", f"LD_LIBRARY_PATH={SIMULATORS}", f"TFAOT_SIMULATE={self.target}"]

    def run(self, artifact: Path, inputs: Tensors, outputs: Iterable[str]) -> dict[str, Array]:
        return run_artifact(artifact, inputs, outputs, self.flag, under=self.launcher())


def opencl(driver: str, format: str) -> Device:
    target = "opencl-c" if format == "source" else format.rstrip("0123456789")
    return Device("opencl", target, driver=driver, format=format)


# It takes the place of AVX-512 on a machine without.
WIDE = Device("cpu:wide", "x86-64-wide", ("avx2", "fma"))

LAVAPIPE = Device("vulkan", "vulkan", driver="lavapipe", format="tuned")
MINIMAL_VULKAN = Device("vulkan", "vulkan", driver="lavapipe", format="minimal")

KNOWN_DEVICES = (
    Device("cpu:sse2", "x86-64-sse2"),
    Device("cpu:avx", "x86-64-avx", ("avx",)),
    Device("cpu:avx2", "x86-64-avx2", ("avx2", "fma")),
    Device("cpu:avx512", "x86-64-avx512", ("avx512f", "avx512bw", "avx512dq", "avx512vl")),
    WIDE,
    Device("cuda", "sm_50"),
    Device("cuda", "sm_86"),
    Device("amd", "gfx803"),
    Device("amd", "gfx1030"),
    opencl("pocl", "source"),
    opencl("pocl", "spir64"),
    opencl("oclgrind", "source"),
    opencl("oclgrind", "spir32"),
    opencl("translator", "spirv32"),
    opencl("rusticl", "source"),
    opencl("pocl7", "source"),
    opencl("pocl7", "spirv64"),
    LAVAPIPE,
    MINIMAL_VULKAN,
)

FOREIGN_DEVICES = (
    Device("cpu", "aarch64", emulator=("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")),
    Device("cpu", "armv7", emulator=("qemu-arm", "-L", "/usr/arm-linux-gnueabihf")),
    Device("cpu", "i686", emulator=("qemu-i386",)),
)


def usable_devices() -> list[Device]:
    host_flags = set(Path("/proc/cpuinfo").read_text().split())
    usable = {d.name: d for d in KNOWN_DEVICES if host_flags.issuperset(d.cpu_flags)}
    if CHOSEN not in {"", "all"}:
        usable |= {device.name: device for device in FOREIGN_DEVICES}
        return [usable[name] for name in CHOSEN.split(",")]
    if "cpu:avx512" in usable and not CHOSEN:
        del usable[WIDE.name]
    return [d for d in usable.values() if d.driver != "pocl7" or os.environ.get("TFAOT_TEST_CONDA")]


DEVICES = usable_devices()


def devices_in_turn(key: str, turn: int) -> list[Device]:
    """One CPU variant and one GPU device, which differ from each turn to the next."""
    if CHOSEN:
        return DEVICES
    cpus = [device for device in DEVICES if device.kind.startswith("cpu")]
    gpus = [
        device for device in DEVICES if device not in cpus for _ in range(device.sampling_weight)
    ]
    start = zlib.crc32(key.encode())
    # Neighbours in the list are alike, so the step is large, and coprime to the list's length.
    return [cpus[(start + turn) % len(cpus)], gpus[(start + 13 * turn) % len(gpus)]]


def most_devices(turn: int) -> list[Device]:
    """Every CPU variant and simulator, and one or two of the slow drivers."""
    drivers = [device for device in DEVICES if device.driver]
    # A whole network takes Oclgrind a minute, unless it comes as a binary.
    sample = [d for d in drivers if not (d.is_interpreted and d.format == "source")][turn % 6 :: 6]
    return [device for device in DEVICES if CHOSEN or device not in drivers or device in sample]


def target_flags(devices: Iterable[Device]) -> tuple[str, str]:
    """The flags that compile for these devices. The simulator runs PTX, so it needs no cubin."""
    return "--targets=" + ",".join(dict.fromkeys(d.target for d in devices)), "--ptxas=none"


TARGET_FLAGS = target_flags(DEVICES)
