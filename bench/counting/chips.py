"""The simulated chips, and how many waves fit on one of their compute units."""

from dataclasses import dataclass

from harness.devices import KNOWN_DEVICES, Device

KIB = 1024
# GCN allocates scalar registers so many at a time.
SCALAR_STEP = 16


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


@dataclass(frozen=True)
class Chip:
    target: str
    # Of the RX 580, RX 6800, GTX 750 Ti and RTX 3080.
    compute_units: int
    wave_size: int
    # Of a compute unit.
    simds: int
    max_groups: int
    local_bytes: int
    # Of one of its SIMDs. Vector registers are those of a lane.
    max_waves: int
    vector_registers: int
    # What is allocated is a multiple of these.
    register_step: int
    local_step: int
    # The driver's share of each group's local memory.
    reserved_local_bytes: int = 0
    # Only where waves compete for them.
    scalar_registers: int | None = None

    @property
    def device(self) -> Device:
        return next(device for device in KNOWN_DEVICES if device.target == self.target)

    @property
    def runs_ptx(self) -> bool:
        return self.device.kind == "cuda"

    @property
    def label(self) -> str:
        return f"{self.target} (PTX)" if self.runs_ptx else self.target

    def occupancy(self, group_size: int, local_bytes: int, vectors: int, scalars: int) -> float:
        """The share of a compute unit's waves that can be resident, given enough groups."""
        waves = min(self.max_waves, self.vector_registers // round_up(vectors, self.register_step))
        if self.scalar_registers:
            waves = min(waves, self.scalar_registers // round_up(scalars, SCALAR_STEP))
        waves_per_group = -(-group_size // self.wave_size)
        groups = self.simds * waves // waves_per_group
        # On AMD's chips the limit is that of barriers, which a group of one wave does without.
        if self.runs_ptx or waves_per_group > 1:
            groups = min(groups, self.max_groups)
        if taken := round_up(local_bytes + self.reserved_local_bytes, self.local_step):
            groups = min(groups, self.local_bytes // taken)
        return groups * waves_per_group / (self.simds * self.max_waves)


GFX803 = Chip(
    "gfx803",
    compute_units=36,
    wave_size=64,
    simds=4,
    max_groups=16,
    local_bytes=64 * KIB,
    max_waves=10,
    vector_registers=256,
    register_step=4,
    local_step=512,
    scalar_registers=800,
)
GFX1030 = Chip(
    "gfx1030",
    compute_units=60,
    wave_size=32,
    simds=2,
    max_groups=16,
    local_bytes=64 * KIB,
    max_waves=16,
    vector_registers=1024,
    register_step=16,
    local_step=1024,
)
SM_50 = Chip(
    "sm_50",
    compute_units=5,
    wave_size=32,
    simds=4,
    max_groups=32,
    local_bytes=64 * KIB,
    max_waves=16,
    vector_registers=512,
    register_step=8,
    local_step=256,
)
SM_86 = Chip(
    "sm_86",
    compute_units=68,
    wave_size=32,
    simds=4,
    max_groups=16,
    local_bytes=100 * KIB,
    max_waves=12,
    vector_registers=512,
    register_step=8,
    local_step=128,
    reserved_local_bytes=KIB,
)

CHIPS = {chip.target: chip for chip in (GFX803, GFX1030, SM_50, SM_86)}
