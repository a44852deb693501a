// What a schedule is given: the target, and how its work-groups come by their tiles.

#pragma once

#include "targets/gpu/GpuTarget.h"
#include "targets/gpu/WorkGroup.h"
#include "targets/kernel/Emitter.h"

namespace tfaot {

/// With no more registers than this, an item keeps only a few sums.
constexpr int64_t kLeanRegisters = 48;

struct GpuKernel {
  /// Runs `body` for the work-group's tile of this grid. A member takes all of them in turn, and
  /// waits after each if they use shared memory of their own.
  void forTiles(Indices grid, bool usesSharedMemory, llvm::function_ref<void(Indices)> body) const;

  /// The whole device, or for a member the part that one work-group has.
  GpuTarget target;
  Emitter &emitter;
  /// The tile that contractions are to take where it fits, if the user named one.
  llvm::StringRef tile;
  /// A member of a `prim` group, which must use exactly `target.groupSize` items.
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

/// The least power of two that covers `extent`, but no more than `maximum`.
int64_t coverOf(const Index &extent, int64_t maximum);

/// The size to tune for.
int64_t likelySize(const Index &size);
/// With each dynamic dimension as 1.
int64_t leastSize(const Index &size);

} // namespace tfaot
