// Tallies what the waves of a launch do, for each instruction of the kernel.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tfaot::simulator {

struct Tally {
  /// Once for a wave, whatever its mask.
  uint64_t issues = 0;
  /// Of global memory: the distinct bytes that a wave asks for, and the segments that hold them.
  uint64_t usedBytes = 0, touchedBytes = 0;
  /// Of local memory. The first includes the second.
  uint64_t localCycles = 0, conflictCycles = 0;
  /// Where it was seen to jump.
  std::optional<uint32_t> target;

  Tally &operator+=(const Tally &other);
};

/// One for each thread. All that it is told concerns the instruction that was issued last.
class Counter {
public:
  Counter(size_t instructions, unsigned segmentBytes)
      : tallies(instructions), segmentBytes(segmentBytes) {}

  void issue(size_t instruction) {
    current = &tallies[instruction];
    current->issues += weight;
  }
  void jump(uint32_t target) { current->target = target; }
  /// Each lane of `mask` moves `size` bytes at its own address.
  void accessGlobal(std::span<const uint64_t> addresses, uint64_t mask, unsigned size);
  void accessLocal(std::span<const uint64_t> addresses, uint64_t mask, unsigned size);

  /// That of the group which is running.
  uint64_t weight = 1;
  std::vector<Tally> tallies;

private:
  const unsigned segmentBytes;
  Tally *current = nullptr;
  std::vector<uint64_t> distinct;
};

} // namespace tfaot::simulator
