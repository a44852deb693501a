// Lays a contraction's right operand out in panels, the one stored form that every target reads.
// The new layout is just a map of the old, so folding constants does the work for weights. Halves
// and bytes keep their type.

#pragma once

#include "dialects/expr/Nests.h"

namespace tfaot {

bool multipliesBytes(prim::ContractOp op);

/// Replaces `op` by one that reads panels, and returns that. The panels are made before `place`.
prim::ContractOp packRightOperand(prim::ContractOp op, mlir::Operation *place);

} // namespace tfaot
