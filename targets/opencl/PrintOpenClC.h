#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tfaot {

/// Prints scheduled kernels, whose indices have 32 bits, after `lowerToAddresses`, as OpenCL C 1.1.
std::string printOpenClC(mlir::ModuleOp scheduled, bool usesFloat64);

} // namespace tfaot
