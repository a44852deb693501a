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
OpEntry &addComplexOnly(OpTable &ops, llvm::StringRef kind,
                        const std::function<Results(const Node &)> &lower);

} // namespace tfaot
