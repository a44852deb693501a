// Editing lists of sizes or indices, and the maps that only move axes about.

#pragma once

#include "dialects/expr/Replay.h"

namespace tfaot {

Shape replaced(Indices indices, int64_t axis, const Index &value);
Shape inserted(Indices indices, int64_t axis, const Index &value);
Shape removed(Indices indices, int64_t axis);
Shape joined(Indices first, Indices second, Indices third);

/// 1 where the condition holds, and otherwise 0. Unlike a select, they stay within index algebra.
Index oneIfPositive(const Index &x);
Index oneIfNegative(const Index &x);

/// Axis `k` of the result is axis `order[k]` of `x`.
Tensor transposed(const Tensor &x, llvm::ArrayRef<int64_t> order);
/// `size` positions of one axis, from `begin`. They must lie within it.
Tensor sliced(const Tensor &x, int64_t axis, const Index &begin, const Index &size);

Tensor flattened(const Tensor &x);

/// What is added to both ends of one axis, or taken from them.
struct Margin {
  Index before, after;
};

} // namespace tfaot
