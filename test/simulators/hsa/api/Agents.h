#pragma once

#include "test/simulators/hsa/api/Api.h"
#include "test/simulators/hsa/isa/Chip.h"

namespace tfaot::simulator::hsa {

struct Agent {
  /// Null for the CPU.
  const Chip *chip;
};

inline constexpr uint32_t minQueueSize = 64, maxQueueSize = 128 * 1024;

} // namespace tfaot::simulator::hsa
