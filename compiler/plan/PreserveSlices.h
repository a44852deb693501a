// Finds the slices of a variable that a primitive may overwrite, so that the runtime can put them
// back after a failed run. The primitive may then update the variable in place.

#pragma once

#include "dialects/prim/Prim.h"

namespace tfaot {

/// `use` is a `dest` or an init. Puts a `prim.preserve` before its primitive. Fails if the places
/// cannot be computed beforehand, or if copying the variable is no slower.
mlir::LogicalResult preserveSlices(mlir::OpOperand &use, size_t variable);

} // namespace tfaot
