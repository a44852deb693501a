// What a session mixes into the key of each random op that has no seed of its own. It is no part of
// the state, so sessions that start from one state file still draw different numbers.

#pragma once

#include "runtime/os/Entropy.h"

#include <optional>

namespace tfaot::runtime {

class Seed {
public:
  /// Sets the caller's seed, which `renew` then leaves alone.
  void fix(uint64_t chosen) {
    value = chosen;
    isFixed = true;
  }
  /// Draws a new seed. Call it when a reset or a load rewinds the random streams.
  void renew() { drawnBy.reset(); }

  /// A child of a fork draws its own.
  const uint64_t &get() {
    if (!isFixed && drawnBy != os::processId()) {
      value = os::entropy();
      drawnBy = os::processId();
    }
    return value;
  }

private:
  uint64_t value = 0;
  bool isFixed = false;
  std::optional<uint32_t> drawnBy;
};

} // namespace tfaot::runtime
