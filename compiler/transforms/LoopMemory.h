#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// Lets a host loop compute a tensor in some of its iterations, and keep it for those between.
///
/// The work stays in the body, behind the checks that make it safe, so a loop that never starts
/// does none of it.
class LoopMemory {
public:
  explicit LoopMemory(mlir::scf::WhileOp loop) : loop(loop) {}

  /// The number of the present iteration, from 0.
  Index iteration();
  /// What `compute` gave the last time that `isDue` held, as it must in iteration 0. Both the shape
  /// and the current scope belong to the body.
  Tensor remember(const Expr &isDue, Indices shape, llvm::function_ref<Tensor()> compute);
  /// Replaces the loop by one that has the new variables.
  void finish();

private:
  mlir::scf::WhileOp loop;
  std::optional<Index> counter;
  llvm::SmallVector<mlir::Value> firstValues, nextValues;
};

} // namespace tfaot
