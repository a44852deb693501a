#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// Erases every op under `root` that has no effect and is not used, or used only by such ops.
void eraseDeadOps(mlir::Operation *root);

} // namespace tfaot
