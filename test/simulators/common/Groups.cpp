#include "test/simulators/common/Groups.h"

#include <algorithm>
#include <cfenv>
#include <thread>
#include <vector>

namespace tfaot::simulator {

/// Tests run side by side, so more would only take each other's cores.
static constexpr uint64_t maxThreads = 2;
/// Fewer groups do not repay starting a thread.
static constexpr uint64_t minGroupsPerThread = 2;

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
