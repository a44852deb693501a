// The values of small constant tensors, for a stage that needs them before constants are folded.
// The IR is left as it is.

#pragma once

#include "compiler/constants/ConstantFolder.h"

namespace tfaot {

struct EvaluationLimits {
  /// How many ops may lead to the tensor.
  size_t ops = SIZE_MAX;
  int64_t work = kMaxFoldingWork;
};

/// Null if it depends on an input, is beyond the limits, or fails a check.
mlir::ElementsAttr evaluate(mlir::Value tensor, Evaluator &evaluator, EvaluationLimits limits = {});

/// The same for boolean tensors of one element. One that has no value counts as false.
llvm::SmallVector<bool> evaluateConditions(llvm::ArrayRef<mlir::Value> conditions,
                                           Evaluator &evaluator);

} // namespace tfaot
