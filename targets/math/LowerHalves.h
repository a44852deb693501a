// Takes float16 and bfloat16 out of scheduled code, which few targets could compute with. They are
// stored and moved as 16-bit integers, and all else is done in float32.

#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// Unless the target `convertsFloat16`, conversions are integer arithmetic too.
void lowerHalves(mlir::Operation *root, bool convertsFloat16);

} // namespace tfaot
