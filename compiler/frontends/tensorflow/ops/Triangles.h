// Triangular systems, and Cholesky's factorization.

#pragma once

#include "compiler/frontends/tensorflow/ops/Matrices.h"

namespace tfaot {

/// One triangular matrix, within a serial loop.
struct Triangle {
  /// Replaces a column of right-hand sides by the solution.
  void solve(const WorkMatrix &x, const Index &column) const;

  llvm::function_ref<Expr(const Index &row, const Index &column)> element;
  /// How many diagonals it has, with the main one.
  Index bands;
  bool isLower;
};

/// Solves a x = b by substitution, reading one triangle of `a`, whose batch may be broadcast.
Tensor solveTriangular(const Tensor &a, const Tensor &b, bool isLower);

struct CholeskyFactor {
  /// What lies above the diagonal means nothing.
  Tensor lower;
  /// For each matrix, whether it was positive definite.
  Tensor isDefinite;
};
/// Reads the lower triangle.
CholeskyFactor choleskyFactor(const Tensor &a);

} // namespace tfaot
