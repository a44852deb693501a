#pragma once

#include "dialects/expr/Index.h"
#include "dialects/prim/Prim.h"

namespace tfaot {

/// How a value differs between the iterations of a host loop.
enum class Change : uint8_t {
  None,
  /// It follows from the loop's counters, and computing it for a later iteration can neither fail
  /// nor leave a tensor, as long as the indices that move are clamped.
  Predictable,
  Unpredictable
};

/// Covers the values that stand directly in the loop's body. It does not follow changes to the IR.
class LoopAnalysis {
public:
  explicit LoopAnalysis(mlir::scf::WhileOp loop);

  Change changeOf(mlir::Value value) const;
  /// The maximum `Change` among the values that `formula`, in a nest's region, is computed from.
  Change changeOfFormula(mlir::Value formula) const;
  /// Whether a value in a nest's region is computed from a scalar that changes.
  bool moves(mlir::Value formula) const;

  /// What each iteration adds to a variable of the loop, if that is a constant.
  std::optional<int64_t> strideOf(mlir::BlockArgument variable) const;
  /// The limits on the number of iterations that the loop's condition is seen to set.
  Shape limits() const;

  /// The ops of the body that `tensor` is computed from and that change as it does, in order.
  /// Scalars are left out.
  llvm::SmallVector<mlir::Operation *> sliceOf(mlir::Value tensor) const;

private:
  Change classify(mlir::Operation *op) const;
  bool isSafeEarly(prim::Nest nest) const;

  mutable mlir::scf::WhileOp loop;
  llvm::DenseMap<mlir::Value, Change> changes;
};

/// Inner ones first.
llvm::SmallVector<mlir::scf::WhileOp> hostLoopsIn(mlir::ModuleOp module);

} // namespace tfaot
