// Elementary functions, generated in place. An artifact has no libm, and a call could not be
// vectorized.

#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// How a vector of int32 is best multiplied into 64 bits.
enum class WideProducts : uint8_t {
  /// Lane by lane.
  Plain,
  /// The even lanes and then the odd ones, as by x86's `pmuludq`.
  EvenLanes,
  /// The same, and since lanes cannot be shifted by different amounts, it also serves for that.
  EvenLanesWithoutShifts,
};

/// What the target does in one instruction, and so is left alone.
struct NativeMath {
  /// Floor, ceiling, truncation and rounding to even.
  bool rounding;
  /// A multiply-add that is rounded once.
  bool fma = false;
  WideProducts wideProducts = WideProducts::Plain;
};

/// Rewrites `math` ops, `arith.remf` and `prim.rescale`, on scalars and vectors, so that no library
/// is called.
void expandMath(mlir::Operation *root, NativeMath native);

} // namespace tfaot
