// Asking for memory while the multipliers are busy, so that it is there when they are not.

#pragma once

#include "dialects/expr/Nests.h"
#include "targets/kernel/Pointer.h"

namespace tfaot {

/// Starts to fetch a line into the second-level cache. Any address will do.
void prefetch(const Pointer &line);

/// What `finish` writes at these parallel indices, and what it reads there that is as large, such
/// as a residual. Places that depend on data are left out.
llvm::SmallVector<Pointer> streamsOfFinish(prim::Nest nest, Indices parallel);

} // namespace tfaot
