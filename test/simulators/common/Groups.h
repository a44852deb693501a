// Spreads the groups of a launch over threads.

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

namespace tfaot::simulator {

struct Group {
  uint64_t number;
  /// How many groups it stands for in a sample, itself included.
  uint64_t weight;
};

/// Hands out each group once, or only a sample if the settings ask for one.
class GroupQueue {
public:
  explicit GroupQueue(uint64_t count);

  std::optional<Group> next();

private:
  const uint64_t count, executed;
  std::atomic<uint64_t> taken = 0;
};

/// Calls `worker` on each of a few threads, where it sets up its state and drains the queue.
/// It starts in the default floating-point environment, whatever the caller's is.
void runGroups(uint64_t count, const std::function<void(GroupQueue &)> &worker);

} // namespace tfaot::simulator
