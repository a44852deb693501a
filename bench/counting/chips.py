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
    product: str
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


CHIPS = {
    chip.target: chip
    for chip in (
        Chip("gfx803", "RX 580", 36, 64, 4, 16, 64 * KIB, 10, 256, 4, 512, scalar_registers=800),
        Chip("gfx1030", "RX 6800", 60, 32, 2, 16, 64 * KIB, 16, 1024, 16, 1024),
        Chip("sm_50", "GTX 750 Ti", 5, 32, 4, 32, 64 * KIB, 16, 512, 8, 256),
        Chip("sm_86", "RTX 3080", 68, 32, 4, 16, 100 * KIB, 12, 512, 8, 128, KIB),
    )
}
