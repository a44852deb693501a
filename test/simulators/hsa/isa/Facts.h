#pragma once

#include "test/simulators/common/Counts.h"
#include "test/simulators/hsa/isa/Launch.h"

namespace tfaot::simulator::hsa {

/// Global memory moves in lines of the first cache.
inline unsigned segmentBytes(const Chip &chip) {
  return chip.generation == Generation::Gcn3 ? 64 : 128;
}

/// What the counts say of a launch of `groups` groups.
LaunchFacts factsOf(const Launch &launch, uint64_t groups);

} // namespace tfaot::simulator::hsa
