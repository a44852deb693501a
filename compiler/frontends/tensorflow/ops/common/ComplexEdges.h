// Complex tensors as inputs and results of nodes.

#pragma once

#include "compiler/algorithms/Complex.h"
#include "compiler/lowering/OpTable.h"

namespace tfaot {

ComplexTensor complexInput(const Node &node, size_t number);
Edge complexEdge(const ComplexTensor &z);
/// With an imaginary part of 0.
Edge asComplex(const Tensor &real);

/// Adds an op that has only this one lowering, for complex numbers.
OpEntry &addComplexOnly(OpTable &ops, llvm::StringRef kind, const Lowering &lower);

/// The complex lowering of a product: an op that is linear in its last input, and in the others
/// together.
Results multiplyByParts(const Node &node);

} // namespace tfaot
