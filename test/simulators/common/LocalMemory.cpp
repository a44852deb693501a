#include "test/simulators/common/LocalMemory.h"

#include "test/simulators/common/Violation.h"

#include <algorithm>
#include <limits>

namespace tfaot::simulator {

LocalMemory::LocalMemory(uint32_t size) : bytes(size), writers(size), readers(size) {}

void LocalMemory::reset() {
  std::ranges::fill(writers, never);
  std::ranges::fill(readers, never);
  phase = phaseStep;
}

void LocalMemory::barrier() {
  if (phase > std::numeric_limits<Stamp>::max() - 2 * phaseStep) {
    // Out of stamps. Of earlier phases it matters only which bytes they wrote.
    for (Stamp &writer : writers)
      writer = std::min(writer, phaseStep);
    std::ranges::fill(readers, never);
    phase = phaseStep;
  }
  phase += phaseStep;
}

void LocalMemory::reportRange(const char *access, uint64_t address, unsigned size,
                              unsigned alignment) const {
  violation("%s %s of %u bytes at offset %ld of %zu bytes of local memory",
            address & (alignment - 1) ? "misaligned" : "out-of-bounds", access, size,
            static_cast<int64_t>(address), bytes.size());
}

void LocalMemory::reportConflict(bool writing, uint64_t address, unsigned size,
                                 unsigned item) const {
  auto isRival = [&](Stamp stamp) {
    return stamp >= phase && stamp != phase + static_cast<Stamp>(item);
  };
  for (uint64_t at = address; at < address + size; ++at) {
    if (isRival(writers[at]))
      violation("race in local memory at offset %lu: work-item %u %s what work-item %d wrote, "
                "with no barrier between",
                at, item, writing ? "overwrites" : "reads", writers[at] - phase);
    if (writing && isRival(readers[at]))
      violation("race in local memory at offset %lu: work-item %u overwrites what another read, "
                "with no barrier between",
                at, item);
  }
  violation("read of local memory never written, at offset %lu by work-item %u", address, item);
}

} // namespace tfaot::simulator
