#include "test/simulators/common/Groups.h"

#include "test/simulators/common/Settings.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>
#include <thread>
#include <vector>

namespace tfaot::simulator {

/// Tests run side by side, so more would only take each other's cores.
static constexpr uint64_t maxThreads = 2;
/// Fewer groups do not repay starting a thread.
static constexpr uint64_t minGroupsPerThread = 2;

GroupQueue::GroupQueue(uint64_t count) : count(count), executed(sampleOf(count)) {}

std::optional<Group> GroupQueue::next() {
  uint64_t index = taken++;
  if (index >= executed)
    return std::nullopt;
  if (executed == count || index == 0)
    return Group{index, 1};
  if (index == executed - 1)
    return Group{count - 1, 1};

  // The groups between the first and the last form even stretches, for each of which one stands.
  // Its place there moves by the golden ratio, which no grid of tiles can keep step with.
  auto startOf = [&](uint64_t stretch) { return 1 + stretch * (count - 2) / (executed - 2); };
  uint64_t start = startOf(index - 1), length = startOf(index) - start;
  double place = std::fmod(static_cast<double>(index) * std::numbers::phi, 1);
  return Group{start + static_cast<uint64_t>(place * static_cast<double>(length)), length};
}

void runGroups(uint64_t count, const std::function<void(GroupQueue &)> &worker) {
  // An artifact flushes denormals on its own threads, and new threads inherit that.
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);

  GroupQueue queue(count);
  std::vector<std::jthread> others;
  for (uint64_t i = 1; i < std::min(maxThreads, count / minGroupsPerThread); ++i)
    others.emplace_back([&] { worker(queue); });
  worker(queue);
  std::fesetenv(&callers);
}

} // namespace tfaot::simulator
