// The GPU schedules. Each decides which work-item computes which point, emits that loop nest at the
// current scope, and says how to launch it.

#pragma once

#include "targets/gpu/GpuTarget.h"
#include "targets/gpu/WorkGroup.h"
#include "targets/kernel/Emitter.h"

namespace tfaot::schedules {

/// A work-item for each point.
Launch map(prim::MapOp op, Emitter &emitter, const GpuTarget &target);
Launch serial(prim::SerialOp op, Emitter &emitter, const GpuTarget &target);

/// One or several work-items for each output. It also takes a contraction, which suits one that has
/// a single row and so nothing to reuse.
Launch reduce(prim::Nest nest, Emitter &emitter, const GpuTarget &target);

/// A group for each tile of the result, which stages its factors in local memory.
Launch contract(prim::ContractOp op, Emitter &emitter, const GpuTarget &target);

// What the schedules share.

/// The least power of two that covers `extent`, but no more than `most`.
int64_t coverOf(const Index &extent, int64_t most);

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

/// Whether the body's `term` reads neighbouring elements at neighbouring values of the body's
/// index `axis`. Neighbouring items should then take such values, so that their loads coalesce.
bool isContiguous(prim::Nest nest, size_t term, size_t axis);

} // namespace tfaot::schedules
