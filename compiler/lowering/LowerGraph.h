// The lower stage: each signature becomes a function of primitives.

#pragma once

#include "compiler/constants/Evaluator.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tfaot {

struct UnsupportedOp {
  std::string kind;
  int64_t count;
  std::string exampleNode;
};

/// In alphabetical order.
std::vector<UnsupportedOp> findUnsupportedOps(mlir::ModuleOp module);

std::unique_ptr<mlir::Pass> createLowerGraph(EvaluatorFactory createEvaluator);

} // namespace tfaot
