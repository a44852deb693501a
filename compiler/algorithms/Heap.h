// A priority queue for serial algorithms.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// So that the children of any slot can be numbered in 32 bits.
constexpr int64_t kMaxHeapItems = INT32_MAX / 2;

/// A binary heap of int32 items, along the last axis of a buffer. Its user keeps the size.
struct Heap {
  Expr at(const Index &slot) const;
  void put(const Index &slot, const Expr &item) const;
  /// Makes a heap of what is in the first `size` slots.
  void order(const Index &size) const;
  /// Replaces what is in `slot` by `item`, and restores the order below. `size` must be positive.
  void sink(const Index &slot, const Expr &item, const Index &size) const;

  Buffer items;
  /// The indices of the other axes.
  Indices line;
  /// Whether the first item belongs nearer to the top.
  llvm::function_ref<Expr(const Expr &, const Expr &)> isAbove;
};

/// A partial heap sort: leaves the positions of the `k` best of `size` items in the slots, best
/// first. The heap has the worst on top, so most items cost one comparison.
void sortBest(const Heap &heap, const Index &k, const Index &size);

} // namespace tfaot
