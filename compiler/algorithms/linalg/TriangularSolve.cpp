#include "compiler/algorithms/linalg/TriangularSolve.h"

#include "compiler/algorithms/Broadcast.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

void Triangle::solve(const WorkMatrix &x, const Index &column) const {
  auto rowAt = [&](const Index &step) { return isLower ? step : x.rows - 1 - step; };
  forRange(0, x.rows, [&](const Index &step) {
    Index row = rowAt(step);
    Expr rest = addTerms(x(row, column), max(step + 1 - bands, 0), step, [&](const Index &k) {
      Expr coefficient = element(row, rowAt(k));
      return -coefficient * x(rowAt(k), column);
    });
    x.set(row, column, rest / element(row, row));
  });
}

Tensor tfaot::substituteRows(MatrixFormula triangles, Indices trianglesBatch, const Index &bands,
                             const Tensor &b, bool isLower) {
  return forEachColumn(b, [&](const WorkMatrix &x, const Index &column) {
    Shape batch = broadcastIndices(trianglesBatch, batchOf(b), x.batch);
    Triangle{std::bind_front(triangles, Indices(batch)), bands, isLower}.solve(x, column);
  });
}

Tensor tfaot::solveTriangular(const Tensor &a, const Tensor &b, bool isLower) {
  auto element = [&](Indices batch, const Index &row, const Index &column) {
    return a(joined(batch, row, column));
  };
  return substituteRows(element, batchOf(a), b.dim(-2), b, isLower);
}
