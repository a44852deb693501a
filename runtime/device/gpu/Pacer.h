// Keeps each batch of commands short. A GPU that also drives a display is reset when one batch
// takes a few seconds: about 6 under Linux's i915, and 2 under Windows.

#pragma once

#include "runtime/device/gpu/GpuDevice.h"

namespace tfaot::runtime {

class Pacer {
public:
  /// For a device without a watchdog.
  Pacer() = default;
  /// A batch has up to `batchWork` multiply-adds. A piece with fewer than `minGroups` would leave
  /// units idle, and end no sooner.
  Pacer(uint64_t batchWork, uint64_t minGroups, uint64_t maxLaunches = UINT64_MAX)
      : batchWork(batchWork), minGroups(minGroups), maxLaunches(maxLaunches) {}

  /// How many of a grid's groups to launch at a time.
  size_t groupsInPiece(Grid grid) const;
  /// Counts a piece that is about to be queued, and says whether to flush what came before it.
  bool startsBatch(Grid grid, size_t groups);
  /// Notes that the queue is empty.
  void endBatch() { queuedWork = 0; }

private:
  uint64_t batchWork = 0, minGroups = 0, maxLaunches = 0;
  uint64_t queuedWork = 0;
};

} // namespace tfaot::runtime
