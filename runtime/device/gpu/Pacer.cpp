#include "runtime/device/gpu/Pacer.h"

namespace tfaot::runtime {

static uint64_t divideUp(uint64_t total, uint64_t part) { return (total + part - 1) / part; }

static uint64_t workOfGroup(Grid grid) {
  return divideUp(std::max<int64_t>(grid.work, 1), grid.groups);
}

size_t Pacer::groupsInPiece(Grid grid) const {
  if (batchWork == 0)
    return grid.groups;
  uint64_t maxGroups = std::max(batchWork / workOfGroup(grid), minGroups);
  // Equal pieces, so that the last is not tiny.
  return divideUp(grid.groups, divideUp(grid.groups, maxGroups));
}

bool Pacer::startsBatch(Grid grid, size_t groups) {
  if (batchWork == 0)
    return false;
  uint64_t work = std::clamp(workOfGroup(grid) * groups, batchWork / maxLaunches, batchWork);
  bool isFull = queuedWork + work > batchWork;
  queuedWork = isFull ? work : queuedWork + work;
  return isFull;
}

} // namespace tfaot::runtime
