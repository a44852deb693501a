#pragma once

#include "test/simulators/hsa/api/Api.h"
#include "test/simulators/hsa/isa/Chip.h"

namespace tfaot::simulator::hsa {

struct Agent {
  /// Null for the CPU.
  const Chip *chip;
};

/// ROCr has had it since 6.0, after the headers that this is built with.
inline constexpr unsigned hardwareExceptionEvent = 1;

/// Offers an event of `agent` to every handler and, like ROCr, aborts unless one claims it.
void raiseEvent(unsigned type, const Agent &agent);

inline constexpr uint32_t minQueueSize = 64, maxQueueSize = 128 * 1024;

} // namespace tfaot::simulator::hsa
