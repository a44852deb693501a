#pragma once

#include "test/simulators/hsa/isa/Chip.h"

namespace tfaot::simulator::hsa {

/// What a kernel descriptor says; see "Kernel Descriptor" in LLVM's AMDGPUUsage.
struct Descriptor {
  static constexpr unsigned bytes = 64;

  Descriptor(const Chip &chip, const void *encoded);

  uint32_t localBytes;
  uint32_t scratchBytes;
  uint32_t kernargBytes;
  /// From the descriptor to the code.
  int64_t entryOffset;

  unsigned waveSize;
  unsigned vectorRegisters;
  unsigned scalarRegisters;
  /// The first value of the MODE register.
  uint32_t mode;

  /// Which user registers are set up, as `amd_kernel_code_properties_t`.
  uint32_t properties;
  unsigned userRegisters;
  std::array<bool, 3> wantsGroupId;
  unsigned itemIdDimensions;
};

} // namespace tfaot::simulator::hsa
