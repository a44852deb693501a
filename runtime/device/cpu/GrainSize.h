// How much work a thread must get before a launch is shared with it.

#pragma once

#include <algorithm>
#include <array>
#include <stdint.h>

namespace tfaot::runtime::cpu {

/// Sharing a launch costs under a microsecond between cores that share a cache, and several between
/// distant ones or with a worker asleep. The system moves threads, and a virtual machine hides
/// where they are. So short runs try a fine and a coarse grain now and then, and keep the faster.
class GrainSize {
public:
  /// In multiply-adds.
  static constexpr int64_t fine = 50'000, coarse = 1'000'000;

  int64_t get() const { return isCoarse ? coarse : fine; }

  /// A trial's first runs wake the workers and move the tensors, and are not timed.
  bool timesNextRun() const { return run < 2 * trialRuns && run % trialRuns >= trialRuns / 2; }

  /// Ends a run in which the grain made a difference. The figures count if `timesNextRun()`.
  void record(int64_t work, int64_t nanoseconds) {
    if (timesNextRun()) {
      uint64_t speed = static_cast<uint64_t>(work) * precision / std::max<uint64_t>(nanoseconds, 1);
      bestSpeed[isCoarse] = std::max(bestSpeed[isCoarse], speed);
    }
    run = (run + 1) % period;
    if (run == trialRuns) {
      isCoarse = !isCoarse;
    } else if (run == 2 * trialRuns) {
      isCoarse = bestSpeed[1] > bestSpeed[0];
      bestSpeed = {};
    }
  }

private:
  static constexpr uint32_t trialRuns = 12, period = 512;
  static constexpr uint64_t precision = 256;

  bool isCoarse = false;
  uint32_t run = 0;
  std::array<uint64_t, 2> bestSpeed{};
};

} // namespace tfaot::runtime::cpu
