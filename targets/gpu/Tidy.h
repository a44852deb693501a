#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// Hoists, merges and folds what the emitters repeat. A driver's optimizer may not.
void tidy(mlir::Operation *root);

} // namespace tfaot
