// The left operand of a microkernel. It is read where it lies, through a pointer for each row, so
// a convolution copies no patches.

#pragma once

#include "targets/cpu/Schedules.h"

namespace tfaot {

class LeftRows {
public:
  /// The operand of a row for `lanes` neighbouring terms of a run.
  using Run = std::function<Expr(int64_t row, const Index &term, int64_t lanes)>;

  /// `rows` has the parallel indices of each.
  LeftRows(prim::ContractOp op, const CpuKernel &kernel, llvm::SmallVector<Shape> rows);

  /// Up to `length` terms along the last reduced axis, from `reduced` on.
  Run runAt(Indices reduced, int64_t length) const;

  /// Whether the operand is a window with constant sides, on a tensor that it mostly lies within.
  bool hasInterior() const;
  /// Whether the windows of all rows lie within it, so that no term needs a guard.
  Expr isInterior() const;
  /// For such rows: how many of the last reduced axes lie end to end in memory, and make one run.
  size_t axesInRun() const;
  /// For such rows: finds them once, and then each run by its reduced indices.
  std::function<Run(Indices reduced)> interiorRuns() const;

private:
  Access accessAt(const Shape &row, Indices reduced) const;
  Run runFrom(const llvm::SmallVector<Pointer> &starts, const Index &offset = 0) const;
  Index placeOf(const Shape &row, Indices reduced) const;
  llvm::SmallVector<Pointer> unguardedStarts(Indices reduced) const;

  prim::ContractOp op;
  const CpuKernel &kernel;
  llvm::SmallVector<Shape> rows;
  Shape reduction;
  /// Null unless the operand is a read that walks through memory along the last reduced axis.
  prim::ReadOp read;
};

} // namespace tfaot
