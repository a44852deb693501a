#include "test/simulators/hsa/isa/Chip.h"

#include <hsa/amd_hsa_elf.h>

namespace tfaot::simulator::hsa {

static constexpr std::array chips{
    Chip{"gfx802", "Simulated FirePro W7100", Generation::Gcn3, ELF::EF_AMDGPU_MACH_AMDGCN_GFX802,
         64, 28},
    Chip{"gfx803", "Simulated Radeon RX 580", Generation::Gcn3, ELF::EF_AMDGPU_MACH_AMDGCN_GFX803,
         64, 36},
    Chip{"gfx900", "Simulated Radeon RX Vega 56", Generation::Gcn5,
         ELF::EF_AMDGPU_MACH_AMDGCN_GFX900, 64, 56},
    Chip{"gfx902", "Simulated Radeon Vega 3", Generation::Gcn5, ELF::EF_AMDGPU_MACH_AMDGCN_GFX902,
         64, 3},
    Chip{"gfx1030", "Simulated Radeon RX 6800", Generation::Rdna2,
         ELF::EF_AMDGPU_MACH_AMDGCN_GFX1030, 32, 60},
    Chip{"gfx1031", "Simulated Radeon RX 6700 XT", Generation::Rdna2,
         ELF::EF_AMDGPU_MACH_AMDGCN_GFX1031, 32, 40},
};

const Chip *findChip(std::string_view name) {
  for (const Chip &chip : chips)
    if (chip.name == name)
      return &chip;
  return nullptr;
}

} // namespace tfaot::simulator::hsa
