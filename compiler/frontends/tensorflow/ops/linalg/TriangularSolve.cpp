// Triangular and banded triangular systems.

#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Tensor broadcastSides(const Node &node, const Tensor &a) {
  const Tensor &b = rightHandSides(node, a.dim(-1));
  Shape shape = joined(broadcastShapes(node, batchOf(a), batchOf(b)), b.shape().take_back(2));
  return map(shape, [&](Indices i) { return readBroadcast(b, shape, i); });
}

static Results triangularSolve(const Node &node) {
  Tensor a = squareInput(node);
  return solveTriangular(a, broadcastSides(node, a),
                         node.boolAttr("lower") != node.boolAttr("adjoint"));
}

/// Each row of the input is a diagonal, from the uppermost down, indexed by the matrix's row.
static Results bandedTriangularSolve(const Node &node) {
  const Tensor &bands = matricesInput(node);
  Tensor b = broadcastSides(node, bands);
  node.require((bands.size() > 0) & (b.size() > 0), "its inputs must not be empty");
  bool isLower = node.boolAttr("lower");
  bool isAdjoint = node.boolAttr("adjoint");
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

static const OpFamily triangularSolveOps([](OpTable &ops) {
  ops.add("BandedTriangularSolve", bandedTriangularSolve);
  for (StringRef kind : {"MatrixTriangularSolve", "BatchMatrixTriangularSolve"})
    ops.add(kind, triangularSolve);
});
