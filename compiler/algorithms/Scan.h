// Prefix sums, and scans with any other operator.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

struct Scan {
  /// One step along a line, with the totals of the terms before it, and of those and its own.
  struct Step {
    Indices line;
    Index position;
    Expr before, after;
  };
  /// Stores what is wanted of a step. No two steps may touch the same element.
  using Visit = llvm::function_ref<void(const Step &, llvm::ArrayRef<Buffer>)>;

  /// Each of these three visits every step, and returns what became of `initial`.
  llvm::SmallVector<Tensor> serially(llvm::ArrayRef<Tensor> initial, Visit visit) const;
  /// The parallel form: totals blocks, scans those totals, and goes through each block again.
  llvm::SmallVector<Tensor> inBlocks(llvm::ArrayRef<Tensor> initial, Visit visit) const;
  /// The serial or the parallel form, whichever suits the device and the sizes.
  llvm::SmallVector<Tensor> run(llvm::ArrayRef<Tensor> initial, Visit visit) const;

  Shape lines;
  Index length;
  llvm::function_ref<Expr(Indices line, const Index &position)> term;
  /// The total of nothing, which has the type of the terms.
  Expr identity;
  /// For blocks it must be associative.
  Expr (*accumulate)(Expr, Expr) = operator+;
};

} // namespace tfaot
