// Holds a simulator's counts of the kernels in `Counted.c` to the answers worked out by hand.

#pragma once

#include <cstdint>
#include <functional>

namespace tfaot::simulator {

struct CountedChip {
  /// Launches a kernel, and waits for it once.
  std::function<void(const char *kernel)> run;
  uint64_t waveSize, segmentBytes;
};

void expectSegments(const CountedChip &chip);
void expectBankConflicts(const CountedChip &chip);
void expectClasses(const CountedChip &chip);
void expectMainLoop(const CountedChip &chip);
void expectSampleToAgree(const CountedChip &chip);

} // namespace tfaot::simulator
