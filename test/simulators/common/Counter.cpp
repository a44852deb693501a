#include "test/simulators/common/Counter.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tfaot::simulator {

/// The same on every simulated chip.
static constexpr unsigned bankCount = 32, bankBytes = 4;

Tally &Tally::operator+=(const Tally &other) {
  issues += other.issues;
  usedBytes += other.usedBytes;
  touchedBytes += other.touchedBytes;
  localCycles += other.localCycles;
  conflictCycles += other.conflictCycles;
  if (other.target)
    target = other.target;
  return *this;
}

/// The addresses of the lanes in `mask`, in multiples of `unit`, ascending and without repeats.
static void gatherDistinct(std::span<const uint64_t> addresses, uint64_t mask, uint64_t unit,
                           std::vector<uint64_t> &distinct) {
  distinct.clear();
  for (; mask; mask &= mask - 1)
    distinct.push_back(addresses[std::countr_zero(mask)] >> std::countr_zero(unit));
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
}

/// The bytes of the aligned blocks that `size` bytes from each of the ascending `starts` reach
/// into.
static uint64_t coveredBytes(std::span<const uint64_t> starts, unsigned size, uint64_t block) {
  uint64_t bytes = 0, coveredUpTo = 0;
  for (uint64_t start : starts) {
    uint64_t end = (start + size + block - 1) & -block;
    bytes += end - std::max(start & -block, coveredUpTo);
    coveredUpTo = end;
  }
  return bytes;
}

void Counter::accessGlobal(std::span<const uint64_t> addresses, uint64_t mask, unsigned size) {
  gatherDistinct(addresses, mask, 1, distinct);
  current->usedBytes += weight * coveredBytes(distinct, size, 1);
  current->touchedBytes += weight * coveredBytes(distinct, size, segmentBytes);
}

/// A phase serves as many neighbouring lanes as could fill the banks. It takes a cycle for each
/// distinct word of its fullest bank. Accesses are aligned, so their first words tell.
void Counter::accessLocal(std::span<const uint64_t> addresses, uint64_t mask, unsigned size) {
  unsigned lanesPerPhase = bankCount * bankBytes / std::max(size, bankBytes);
  for (uint64_t phase = (uint64_t{1} << lanesPerPhase) - 1; phase; phase <<= lanesPerPhase) {
    if (!(mask & phase))
      continue;
    gatherDistinct(addresses, mask & phase, bankBytes, distinct);
    std::array<uint8_t, bankCount> wordsInBank = {};
    for (uint64_t word : distinct)
      ++wordsInBank[word % bankCount];
    unsigned cycles = std::ranges::max(wordsInBank);
    current->localCycles += weight * cycles;
    current->conflictCycles += weight * (cycles - 1);
  }
}

} // namespace tfaot::simulator
