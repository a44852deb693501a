"""The devices that tests run on. TFAOT_TEST_DEVICES=cpu:avx2,opencl narrows the list."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Device:
    name: str  # as --device spells it
    target: str
    cpu_flags: tuple[str, ...] = ()  # what it needs of the host, as /proc/cpuinfo spells it


KNOWN_DEVICES = (
    Device("cpu:sse2", "x86-64-sse2"),
    Device("cpu:avx", "x86-64-avx", ("avx",)),
    Device("cpu:avx2", "x86-64-avx2", ("avx2", "fma")),
    Device("cpu:avx512", "x86-64-avx512", ("avx512f", "avx512bw", "avx512dq", "avx512vl")),
    Device("opencl", "opencl-c"),
)


def usable_devices() -> list[Device]:
    host_flags = set(Path("/proc/cpuinfo").read_text().split())
    usable = {d.name: d for d in KNOWN_DEVICES if host_flags.issuperset(d.cpu_flags)}
    chosen = os.environ.get("TFAOT_TEST_DEVICES")
    return [usable[name] for name in (chosen.split(",") if chosen else usable)]


DEVICES = usable_devices()
TARGETS = ",".join(device.target for device in DEVICES)
