#include "test/simulators/hsa/isa/Chip.h"

#include <hsa/amd_hsa_elf.h>

namespace tfaot::simulator::hsa {

static constexpr std::array chips{
    Chip{"gfx803", "Simulated Radeon RX 580", Generation::Gcn3, ELF::EF_AMDGPU_MACH_AMDGCN_GFX803,
         64, 36},
    Chip{"gfx1030", "Simulated Radeon RX 6800", Generation::Rdna2,
         ELF::EF_AMDGPU_MACH_AMDGCN_GFX1030, 32, 60},
};

const Chip *findChip(std::string_view name) {
  for (const Chip &chip : chips)
    if (chip.name == name)
      return &chip;
  return nullptr;
}

} // namespace tfaot::simulator::hsa
