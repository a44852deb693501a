#pragma once

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"

namespace tfaot {

/// Every dialect that any stage uses, and their translations to LLVM IR.
mlir::DialectRegistry allDialects();

/// A context with all of them loaded already, since targets are generated on several threads.
std::unique_ptr<mlir::MLIRContext> makeContext();

} // namespace tfaot
