#include "compiler/algorithms/linalg/TriangularSolve.h"

#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/linalg/Blocks.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

void Triangle::solve(const WorkMatrix &x, const Index &column) const {
  forRange(0, x.rows, [&](const Index &step) {
    Index row = isLower ? step : x.rows - 1 - step;
    Index known = (bands >= x.rows).isTrue() ? step : min(step, bands - 1);
    Index first = isLower ? row - known : row + 1;
    Expr side = x(row, column);
    Expr sum = dotProduct(Expr(0).like(side), first, first + known, [&](const Index &k) {
      Expr coefficient = element(row, k);
      return std::pair(coefficient, x(k, column));
    });
    x.set(row, column, (side - sum) / element(row, row));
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
  const Index &n = b.dim(-2);
  auto solveBlock = [&](const Interval &block, ArrayRef<Tensor> x) {
    auto coefficients = [&](Indices batch, const Index &row, const Index &column) {
      return a(joined(broadcastIndices(batchOf(a), batchOf(b), batch), block.begin + row, column));
    };
    Interval known = isLower ? Interval{0, block.begin} : Interval{block.end, n};
    Tensor sides = minusProducts(submatrices(x[0], block, {0, b.dim(-1)}), known, coefficients,
                                 elementsFrom(x[0], 0, 0));
    Tensor solved = substituteRows(elementsFrom(a, block.begin, block.begin), batchOf(a),
                                   sides.dim(-2), sides, isLower);
    return Tensors{withSubmatrices(x[0], block.begin, 0, solved)};
  };
  return Blocks(n, {a, b}).forEach(b, solveBlock, /*isBackwards=*/!isLower).front();
}
