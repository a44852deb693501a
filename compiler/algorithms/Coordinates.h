// Tensors whose last axis holds the coordinates of a point.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A `map` whose last axis is short and fixed. `elements` gets the other indices, and gives all of
/// that axis.
Tensor mapTuples(Indices shape, int64_t length, DType dtype,
                 llvm::function_ref<Exprs(Indices)> elements);

/// The same for elements that share much work, which is then done once. It is never fused.
Tensor computeTuples(const Index &count, int64_t length, DType dtype,
                     llvm::function_ref<Exprs(const Index &)> elements);

/// Sizes as int64. Made on the host, they reach a kernel whole even if its indices have 32 bits.
Exprs wideSizes(Indices shape);
/// `delinearize` in int64, for a shape that need not fit in memory.
Exprs unravelled(Expr position, llvm::ArrayRef<Expr> sizes);

} // namespace tfaot
