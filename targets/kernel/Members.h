// One tile of a group, for a schedule to fill in: see `prim.group`.

#pragma once

#include "dialects/expr/Control.h"
#include "dialects/prim/Prim.h"
#include "targets/kernel/Pointer.h"

namespace tfaot {

/// The elements of a tensor that lasts for one tile.
int64_t sizeOf(prim::EmptyOp scratch);

/// Calls `allocate` for the memory of each tensor that lasts for the tile, and `schedule` for each
/// member, which may have no points.
void emitMembers(prim::GroupOp group, Indices tile,
                 llvm::function_ref<Pointer(mlir::Type element, int64_t count)> allocate,
                 llvm::function_ref<void(prim::Nest)> schedule);

} // namespace tfaot
