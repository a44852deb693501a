// Elementary functions, generated in place. An artifact has no libm, and a call could not be
// vectorized.

#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// x86 multiplies the even lanes of int32 vectors into 64 bits. These say what else it can do.
enum class X86Integers : uint8_t {
  None,
  /// The numbers are unsigned, and all lanes of a vector are shifted by one amount.
  Sse2,
  /// The same, in instructions of three operands.
  Avx,
  /// The numbers may be signed, and each lane has its own shift.
  Avx2,
};

/// What the target does in one instruction, and so is left alone.
struct NativeMath {
  /// Floor, ceiling, truncation and rounding to even.
  bool rounding;
  /// A multiply-add that is rounded once.
  bool fma = false;
  X86Integers x86Integers = X86Integers::None;
  /// The widest vector of integers.
  int64_t integerBytes = 0;
  /// Correctly rounded division and square root.
  bool division = true;
};

/// Rewrites `math` ops, `arith.remf` and `prim.rescale`, on scalars and vectors, so that no library
/// is called.
void expandMath(mlir::Operation *root, NativeMath native);

} // namespace tfaot
