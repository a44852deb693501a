#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace tfaot {

/// Every dialect that any stage uses, and their translations to LLVM IR. A context that is made
/// from this should load them all at once, since targets are generated on several threads.
mlir::DialectRegistry allDialects();

} // namespace tfaot
