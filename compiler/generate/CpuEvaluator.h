#pragma once

#include "compiler/constants/Evaluator.h"

namespace tfaot {

/// It compiles for the baseline CPU, so that a result is the same on every machine.
std::unique_ptr<Evaluator> createCpuEvaluator(mlir::MLIRContext *context);

} // namespace tfaot
