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

} // namespace tfaot
