// The passes of the simplify stage: primitives to primitives, the same for every target.

#pragma once

#include "compiler/constants/Evaluator.h"

#include "mlir/Pass/Pass.h"

namespace tfaot {

std::unique_ptr<mlir::Pass> createRemoveRedundancy();
std::unique_ptr<mlir::Pass> createFoldScales(EvaluatorFactory createEvaluator);
std::unique_ptr<mlir::Pass> createDropCalls();
std::unique_ptr<mlir::Pass> createBypassLoops();
std::unique_ptr<mlir::Pass> createSplitProducts();
std::unique_ptr<mlir::Pass> createBatchIterations();
std::unique_ptr<mlir::Pass> createBatchSteps();
std::unique_ptr<mlir::Pass> createHoistInvariants();
std::unique_ptr<mlir::Pass> createTabulateBytes();
/// Dot-product instructions differ in the sign that they want for a contraction's left operand.
std::unique_ptr<mlir::Pass> createFoldZeroPoints(bool prefersUnsignedLeft);
std::unique_ptr<mlir::Pass> createPackWeights();
std::unique_ptr<mlir::Pass> createAllowWinograd(EvaluatorFactory createEvaluator);
std::unique_ptr<mlir::Pass> createFoldConstants(EvaluatorFactory createEvaluator);

} // namespace tfaot
