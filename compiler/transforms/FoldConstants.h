#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tfaot {

/// Computes constant boolean tensors of one element, for a pass that depends on values which are
/// not folded yet. Nothing is replaced. One that is too costly, or fails a check, counts as false.
llvm::SmallVector<bool> evaluateConditions(mlir::ModuleOp module,
                                           llvm::ArrayRef<mlir::Value> conditions);

} // namespace tfaot
