// Stream compaction: keeping the elements that pass a test, in their order.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// The row-major positions at which `isKept` is true. The host waits for their number.
Tensor positionsWhere(const Tensor &isKept);

/// The slices of `x` at row-major `positions` in its first `depth` axes.
Tensor slicesAt(const Tensor &x, size_t depth, const Tensor &positions);

} // namespace tfaot
