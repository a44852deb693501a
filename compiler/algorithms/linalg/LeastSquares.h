// The shortest x that brings a x nearest to b.

#pragma once

#include "compiler/lowering/Checker.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// (a'a + ridge)^-1 a' b, or for a wide matrix a' (a a' + ridge)^-1 b. That inverse must exist, or
/// `checker` reports `ifSingular`.
Tensor solveNormalEquations(const Checker &checker, const Tensor &a, const Tensor &b,
                            const Expr &ridge, const llvm::Twine &ifSingular);

/// v diag(1 / values) u' b, without the singular values that are rounding noise.
Tensor applyPseudoinverse(const Tensor &a, const Tensor &b);

} // namespace tfaot
