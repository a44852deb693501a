#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tfaot {

/// For a back end that has addresses: rewrites each access of a buffer at an offset as LLVM's.
void lowerToAddresses(mlir::ModuleOp scheduled);

} // namespace tfaot
