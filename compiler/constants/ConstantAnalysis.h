#pragma once

#include "dialects/prim/Prim.h"

namespace tfaot {

/// Which tensors have the same shape and elements in every run.
class ConstantAnalysis {
public:
  explicit ConstantAnalysis(mlir::Operation *root);

  bool isConstant(mlir::Value value) const;

  /// Whether `formula`, in a nest's region, uses only constants and those of the region's
  /// arguments that `mayUse` allows.
  bool isFixed(mlir::Value formula, llvm::function_ref<bool(mlir::BlockArgument)> mayUse) const;

private:
  llvm::DenseSet<mlir::Value> tensors;
};

/// Its operands, and what its regions capture.
llvm::SetVector<mlir::Value> usedBy(mlir::Operation *op);

/// Whether the results of `op` are constant if all that it uses is.
bool isFoldable(mlir::Operation *op);

/// `ConstantAnalysis::isConstant` for one value, while the IR is still being built.
bool comesFromConstants(mlir::Value value);

/// In order.
llvm::SmallVector<mlir::Operation *> constantPrimitivesIn(mlir::Operation *root);

/// Replaces each fork that uses only constants by its serial form, which the compiler can run.
void resolveConstantForks(mlir::Operation *root);

} // namespace tfaot
