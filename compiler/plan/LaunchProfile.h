// What --profile says of a launch.

#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

/// The floating-point operations of the direct algorithm. An elementary function counts as one, and
/// a serial loop as none.
Index operationsOf(mlir::Operation *primitive);

/// Counts each element that is read or written once.
Index bytesMovedBy(mlir::Operation *primitive);

/// As in "?x8, 8x4 -> ?x4".
std::string describeShapes(mlir::Operation *primitive);

} // namespace tfaot
