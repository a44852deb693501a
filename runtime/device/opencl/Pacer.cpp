#include "runtime/device/opencl/Pacer.h"

namespace tfaot::runtime::opencl {
namespace {

/// On Haswell's 20 units, a batch is then half a second at a sixtieth of their peak. On a large
/// card it is still a millisecond, which hides the flush.
constexpr uint64_t batchWorkPerUnit = uint64_t{1} << 26;
/// A smaller piece would leave units idle, and end no sooner.
constexpr uint64_t minGroupsPerUnit = 4;
/// This holds however small the launches, so that the device starts while the host is still
/// queueing.
constexpr uint64_t maxLaunchesInBatch = 64;

uint64_t divideUp(uint64_t total, uint64_t part) { return (total + part - 1) / part; }

uint64_t workOfGroup(Grid grid) { return divideUp(std::max<int64_t>(grid.work, 1), grid.groups); }

} // namespace

Pacer::Pacer(const DeviceInfo &device)
    : hasWatchdog(!device.isCpu), computeUnits(std::max(device.computeUnits, 1U)),
      batchWork(batchWorkPerUnit * computeUnits) {}

size_t Pacer::groupsInPiece(Grid grid) const {
  if (!hasWatchdog)
    return grid.groups;
  uint64_t maxGroups = std::max(batchWork / workOfGroup(grid), minGroupsPerUnit * computeUnits);
  // Equal pieces, so that the last is not tiny.
  return divideUp(grid.groups, divideUp(grid.groups, maxGroups));
}

bool Pacer::startsBatch(Grid grid, size_t groups) {
  if (!hasWatchdog)
    return false;
  uint64_t work = std::clamp(workOfGroup(grid) * groups, batchWork / maxLaunchesInBatch, batchWork);
  bool isFull = queuedWork + work > batchWork;
  queuedWork = isFull ? work : queuedWork + work;
  return isFull;
}

} // namespace tfaot::runtime::opencl
