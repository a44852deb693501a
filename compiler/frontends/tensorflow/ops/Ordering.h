// Sorting, searching what is sorted, and the rows of unequal lengths that lie end to end.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// Whether, in one line, the item at the first position belongs before that at the second.
using Precedes = llvm::function_ref<Expr(Indices line, const Index &, const Index &)>;

/// For each line, the int32 positions of the first `count` of `size` items. Ties keep their order.
Tensor firstInOrder(Indices lines, const Index &count, const Index &size, Precedes precedes);

/// For each point of `shape`, at how many of `size` positions a test holds. It must hold for the
/// first few and for no others. The counts are int64.
Tensor partitionPoints(Indices shape, const Index &size,
                       llvm::function_ref<Expr(Indices, const Index &)> holds);

/// Rows that lie end to end: row `r` has the items from `splits[r]` up to `splits[r + 1]`.
struct RowSplits {
  /// The splits are int64.
  static RowSplits fromLengths(const Tensor &lengths);

  Index count() const { return asExtent(splits.dim(0) - 1); }
  Index begin(const Index &row) const { return Index::of(splits(row)); }
  Index length(const Index &row) const { return begin(row + 1) - begin(row); }
  /// The row of each of the first `items` items.
  Tensor owners(const Index &items) const;
  /// Combines the items of each row, which lie along the first axis. A float sum is compensated.
  Tensor fold(prim::Combiner combiner, const Tensor &values) const;

  Tensor splits;
};

} // namespace tfaot
