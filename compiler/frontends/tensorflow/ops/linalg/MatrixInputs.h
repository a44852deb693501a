// The inputs of solvers and factorizations.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// Input 0, which holds floats.
const Tensor &matricesInput(const Node &node);
/// The same, but square, and transposed if the node says `adjoint`.
Tensor squareInput(const Node &node);
/// Input 1, which must have `rows` rows.
const Tensor &rightHandSides(const Node &node, const Index &rows);

} // namespace tfaot
