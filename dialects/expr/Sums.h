// Long sums of floats. Term by term, a sum loses its small terms once it is large. So terms are
// added in blocks, and the blocks with compensation, which keeps the error from growing.

#pragma once

#include "dialects/expr/Control.h"

namespace tfaot {

/// The terms in a block.
constexpr int64_t kBlockTerms = 512;

/// Kahan's summation, with any number of terms added to `partial` between two flushes.
struct CompensatedSum {
  /// `total` becomes the whole sum, and `partial` what rounding took from it.
  CompensatedSum flushed() const;

  Expr total, partial;
};

/// Adds up what `body` makes of each of `blocks`.
Exprs sumBlocks(Indices blocks, Carried zeros, llvm::function_ref<Exprs(Indices)> body);

/// Like `forEach`, for a `body` that adds one term to each sum.
Exprs sumTerms(Indices terms, Carried zeros, llvm::function_ref<Exprs(Indices, Carried)> body);

} // namespace tfaot
