#include "compiler/frontends/tensorflow/ops/Triangles.h"

#include "compiler/frontends/tensorflow/ops/Positions.h"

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

static Tensor substituteRows(MatrixFormula triangles, Indices trianglesBatch, const Index &bands,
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

static Tensor broadcastSides(const Node &node, const Tensor &a) {
  const Tensor &b = rightHandSides(node, a.dim(-1));
  Shape shape = joined(broadcastShapes(node, batchOf(a), batchOf(b)), b.shape().take_back(2));
  return map(shape, [&](Indices i) { return readBroadcast(b, shape, i); });
}

static Results triangularSolve(const Node &node) {
  Tensor a = squareInput(node);
  return solveTriangular(a, broadcastSides(node, a),
                         node.boolAttr("lower", true) != node.boolAttr("adjoint", false));
}

/// Each row of the input is a diagonal, from the uppermost down, indexed by the matrix's row.
static Results bandedTriangularSolve(const Node &node) {
  const Tensor &bands = matricesInput(node);
  Tensor b = broadcastSides(node, bands);
  node.require((bands.size() > 0) & (b.size() > 0), "its inputs must not be empty");
  bool isLower = node.boolAttr("lower", true);
  bool isAdjoint = node.boolAttr("adjoint", false);
  Index main = isLower ? 0 : bands.dim(-2) - 1;
  requireAll(
      node, removed(bands.shape(), bands.rank() - 2),
      [&](Indices i) { return abs(bands(inserted(i, bands.rank() - 2, main))) > 0; },
      "its matrix is not invertible");
  auto element = [&](Indices batch, Index row, Index column) {
    if (isAdjoint)
      std::swap(row, column);
    return bands(joined(batch, main + row - column, row));
  };
  return substituteRows(element, batchOf(bands), bands.dim(-2), b, isLower != isAdjoint);
}

CholeskyFactor tfaot::choleskyFactor(const Tensor &a) {
  auto factorOne = [&](ArrayRef<WorkMatrix> work) {
    const WorkMatrix &l = work[0];
    forRange(0, l.columns, [&](const Index &column) {
      auto restOf = [&](const Index &row) {
        return addTerms(l(row, column), 0, column, [&](const Index &k) {
          Expr own = l(row, k);
          return -own * l(column, k);
        });
      };
      Expr square = restOf(column);
      ifThen(square <= 0, [&] { work[1].set(0, 0, boolean(false)); });
      Expr root = apply<math::SqrtOp>(square);
      l.set(column, column, root);
      forRange(column + 1, l.rows,
               [&](const Index &row) { l.set(row, column, restOf(row) / root); });
    });
  };
  SmallVector<Tensor> results =
      forEachMatrix({a, filled(joined(batchOf(a), {1, 1}), 1, DType::Bool)}, factorOne);
  return {results[0], reshape(results[1], batchOf(a))};
}

/// As in TensorFlow, a matrix that is not positive definite gives a triangle of NaN.
static Results cholesky(const Node &node) {
  auto [lower, isDefinite] = choleskyFactor(squareInput(node));
  return map(lower.shape(), [&](Indices i) {
    Expr element = lower(i);
    return select(i.back() > i[i.size() - 2], 0, select(isDefinite(i.drop_back(2)), element, NAN));
  });
}

static const OpFamily triangleOps([](OpTable &ops) {
  ops.add("BandedTriangularSolve", bandedTriangularSolve);
  for (std::string era : {"", "Batch"}) {
    ops.add(era + "Cholesky", cholesky);
    ops.add(era + "MatrixTriangularSolve", triangularSolve);
  }
});
