#pragma once

#include "test/simulators/hsa/isa/Program.h"

namespace tfaot::simulator::hsa {

using Extents = std::array<uint32_t, 3>;

/// One dispatch, as the hardware sees it.
struct Launch {
  const Chip &chip;
  const Descriptor &descriptor;
  const Program &program;
  /// In work-items. The last group of a dimension may be smaller than the others.
  Extents grid;
  Extents group;
  uint32_t localBytes;
  uint64_t packetAddress;
  uint64_t kernargAddress;
  uint64_t id;
};

void run(const Launch &launch);

} // namespace tfaot::simulator::hsa
