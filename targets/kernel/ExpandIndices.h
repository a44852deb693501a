#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// Rewrites `prim.index` and `prim.extent` as `arith`. It comes after every use of index algebra,
/// and while loops are still structured, since their bounds choose the cheaper unsigned forms.
void expandIndices(mlir::Operation *root);

} // namespace tfaot
