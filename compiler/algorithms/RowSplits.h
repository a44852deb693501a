// Ragged rows, and reductions of each.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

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
  /// The same, where an item is the row of `values` that `rowOf` names.
  Tensor fold(prim::Combiner combiner, const Tensor &values,
              llvm::function_ref<Index(const Index &)> rowOf) const;

  Tensor splits;
};

} // namespace tfaot
