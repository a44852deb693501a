// What a session mixes into the key of each random op that has no seed of its own. It is no part of
// the state, so sessions that start from one state file still draw different numbers.

#pragma once

#include "runtime/os/Entropy.h"

#include <optional>

namespace tfaot::runtime {

class Seed {
public:
  /// Makes it the caller's choice, which nothing renews.
  void fix(uint64_t chosen) {
    value = chosen;
    isFixed = true;
  }
  /// For when the ops go back to an earlier place in their streams.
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
