// Forward and back substitution.

#pragma once

#include "compiler/algorithms/linalg/Matrices.h"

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

/// `solveTriangular` for matrices of `bands` diagonals, whose elements `triangles` gives. For
/// an element of the main diagonal, and no other, `row.is(column)`.
Tensor substituteRows(MatrixFormula triangles, Indices trianglesBatch, const Index &bands,
                      const Tensor &b, bool isLower);

} // namespace tfaot
