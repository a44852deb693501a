// Element types, as front ends and the manifest know them.

#pragma once

#include "mlir/IR/Builders.h"

#include "dialects/support/DTypeEnums.h.inc"

namespace tfaot {

/// The type that holds one element in memory, or null if there is none. Integers lose their
/// sign, and a bool is a byte that is 0 or 1.
mlir::Type storageType(DType dtype, mlir::MLIRContext *context);

bool isFloat(DType dtype);
/// Whether it is float16 or bfloat16.
bool isHalf(DType dtype);
bool isUnsigned(DType dtype);

} // namespace tfaot
