// What an emitter is given, and how its work-groups come by their tiles.

#pragma once

#include "targets/gpu/GpuTarget.h"
#include "targets/gpu/WorkGroup.h"
#include "targets/kernel/Emitter.h"

namespace tfaot {

struct GpuKernel {
  /// Runs `body` for the work-group's tile of this grid. A member takes all of them in turn, and
  /// waits after each if they use shared memory of their own.
  void forTiles(Indices grid, bool usesSharedMemory, llvm::function_ref<void(Indices)> body) const;

  Emitter &emitter;
  GpuDot dot;
  /// Of a `prim.group`.
  bool isMember = false;
};

/// An axis that is cut into tiles, the last of which may reach past its end.
struct TiledAxis {
  Index extent;
  int64_t tile;

  Index tiles() const { return ceilDiv(extent, tile); }
  /// Whether a position in some tile is on the axis.
  Expr contains(const Index &position) const;
  /// The nearest position that is. An item that must stay for a barrier repeats that one's work.
  Index clamp(const Index &position) const;
};

/// The smallest power of two that covers `extent`, but no more than `maximum`.
int64_t coverOf(const Index &extent, int64_t maximum);

} // namespace tfaot
