// Spreads the groups of a launch over threads.

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

namespace tfaot::simulator {

/// Hands out each group's number once.
class GroupQueue {
public:
  explicit GroupQueue(uint64_t count) : count(count) {}

  std::optional<uint64_t> next() {
    uint64_t group = taken++;
    return group < count ? std::optional(group) : std::nullopt;
  }

private:
  const uint64_t count;
  std::atomic<uint64_t> taken = 0;
};

/// Calls `worker` on each of a few threads, where it sets up its state and drains the queue.
/// It starts in the default floating-point environment, whatever the caller's is.
void runGroups(uint64_t count, const std::function<void(GroupQueue &)> &worker);

} // namespace tfaot::simulator
