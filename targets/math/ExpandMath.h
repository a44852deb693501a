// Elementary functions, generated in place. An artifact has no libm, and a call could not be
// vectorized.

#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// What the target does in one instruction, and so is left alone.
struct NativeMath {
  /// Floor, ceiling, truncation and rounding to even.
  bool rounding;
  /// A multiply-add that is rounded once.
  bool fma = false;
};

/// Rewrites `math` ops and `arith.remf`, on scalars and vectors, so that no library is called.
void expandMath(mlir::Operation *root, NativeMath native);

} // namespace tfaot
