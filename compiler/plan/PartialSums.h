// A reduction in two steps. One nest computes a partial sum for each split, and a second adds those
// in a fixed order. That needs no atomics, so every run gives the same bits.

#pragma once

#include "dialects/expr/Nests.h"

namespace tfaot {

/// What `nest` computes, with that one of its reduced axes split.
mlir::Value buildSplitK(prim::Nest nest, size_t axis, int64_t splits);

} // namespace tfaot
