// Keeps each batch of commands short. A GPU that also drives a display is reset when one batch
// takes a few seconds: about 6 under Linux's i915, and 2 under Windows.

#pragma once

#include "runtime/device/gpu/GpuDevice.h"
#include "runtime/device/opencl/Discovery.h"

namespace tfaot::runtime::opencl {

class Pacer {
public:
  explicit Pacer(const DeviceInfo &device);

  /// How many of a grid's groups to launch at a time.
  size_t groupsInPiece(Grid grid) const;
  /// Counts a piece that is about to be queued, and says whether to flush what came before it.
  bool startsBatch(Grid grid, size_t groups);
  /// Notes that the queue is empty.
  void endBatch() { queuedWork = 0; }

private:
  bool hasWatchdog;
  uint64_t computeUnits;
  uint64_t batchWork;
  uint64_t queuedWork = 0;
};

} // namespace tfaot::runtime::opencl
