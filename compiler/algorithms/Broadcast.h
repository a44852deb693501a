// NumPy's broadcasting.

#pragma once

#include "compiler/lowering/Checker.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// Whether `part` can be stretched to `size`.
Expr broadcastsTo(const Index &part, const Index &size);
/// Requires that two sizes, or shapes, are compatible, and returns what they broadcast to.
Index broadcastSizes(const Checker &checker, const Index &a, const Index &b);
Shape broadcastShapes(const Checker &checker, Indices a, Indices b);

/// Where `index` falls in an axis of size `part` that was stretched to `size`.
Index broadcastIndex(const Index &part, const Index &size, const Index &index);
Shape broadcastIndices(Indices part, Indices shape, Indices indices);
Expr readBroadcast(const Tensor &x, Indices shape, Indices indices);

} // namespace tfaot
