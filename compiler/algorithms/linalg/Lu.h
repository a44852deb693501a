// The LU decomposition with partial pivoting, and the solutions and determinants that it gives.

#pragma once

#include "compiler/algorithms/Complex.h"
#include "compiler/algorithms/linalg/Matrices.h"
#include "compiler/lowering/Checker.h"

namespace tfaot {

/// P a = L U, for each matrix of a batch.
struct LuFactors {
  /// U, and below its diagonal L, whose own diagonal is 1.
  Tensor packed;
  /// Which row of `a` became each row.
  Tensor origins;
  /// The determinant of P.
  Tensor parity;
};

LuFactors luFactors(const Tensor &matrices);
/// The same in place, within a serial loop. Columns beyond the square are carried along.
void eliminateRows(const WorkMatrix &a, llvm::function_ref<void(Index, Index)> noteExchange);
/// Requires that no pivot is 0, unless `isExcused` holds.
void requireInvertible(const Checker &checker, const LuFactors &lu, const Expr &isExcused);

/// Solves a x = b.
Tensor solveSystem(const Checker &checker, const Tensor &a, const Tensor &b);

/// A determinant's sign, and the logarithm of its magnitude. A complex sign is z / |z|.
std::pair<Tensor, Tensor> logDeterminant(const Tensor &a);
std::pair<ComplexTensor, Tensor> logDeterminant(const ComplexTensor &a);

} // namespace tfaot
