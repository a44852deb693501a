// Lets kernels count in fewer than 64 bits.

#pragma once

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tfaot {

/// The lowerings would cut such a constant short, and the kernel would compute something else.
/// Returns null if there is none.
mlir::arith::ConstantOp findWideIndex(mlir::Operation *root, unsigned indexBits);

/// An integer that is too wide for an index becomes the nearest index. Were it cut short instead,
/// it might land within bounds and pass a check.
void saturateIndexCasts(mlir::Operation *root, unsigned indexBits);

} // namespace tfaot
