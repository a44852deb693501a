// A group is a `prim.serial` whose steps are whole nests, its members, and whose batch is a grid of
// tiles. Each member computes one tile's part of a tensor, so the next finds it in the cache.
//
// A member writes either into one of the group's buffers, and its result is then yielded, or into a
// `prim.empty` of fixed size, which lasts for one tile. Its extents may depend on the tile.

#pragma once

#include "dialects/prim/Prim.h"

namespace tfaot::prim {

/// In order. None unless `op` is a group.
inline llvm::SmallVector<Nest> membersOf(mlir::Operation *op) {
  auto loop = llvm::dyn_cast<SerialOp>(op);
  return loop ? llvm::to_vector(loop.getBody().getOps<Nest>()) : llvm::SmallVector<Nest>();
}

inline bool isGroup(mlir::Operation *op) { return !membersOf(op).empty(); }

} // namespace tfaot::prim
