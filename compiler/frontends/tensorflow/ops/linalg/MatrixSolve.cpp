// Linear systems, inverses and least squares.

#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/linalg/LeastSquares.h"
#include "compiler/algorithms/linalg/Lu.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results matrixSolve(const Node &node) {
  Tensor a = squareInput(node);
  const Tensor &b = rightHandSides(node, a.dim(-2));
  unifyShapes(node, batchOf(a), batchOf(b), "the batch dimensions");
  return solveSystem(node, a, b);
}

static Results matrixInverse(const Node &node) {
  Tensor a = squareInput(node);
  return solveSystem(node, a, identities(batchOf(a), a.dim(-1), a.dim(-1), a.dtype()));
}

/// As in TensorFlow, only the fast way heeds the regularizer.
static Results leastSquares(const Node &node) {
  const Tensor &a = matricesInput(node);
  const Tensor &b = rightHandSides(node, a.dim(-2));
  unifyShapes(node, batchOf(a), batchOf(b), "the batch dimensions");
  Expr ridge = node.scalar(2);
  node.require(ridge >= 0, "its regularizer must not be negative");
  if (!node.boolAttr("fast"))
    return applyPseudoinverse(a, b);
  return solveNormalEquations(
      node, a, b, convert(ridge, a.dtype()),
      "its matrix is rank deficient or ill-conditioned; give it fast=false or a regularizer");
}

static const OpFamily matrixSolveOps([](OpTable &ops) {
  for (std::string prefix : {"", "Batch"}) {
    ops.add(prefix + "MatrixInverse", matrixInverse);
    ops.add(prefix + "MatrixSolve", matrixSolve);
    ops.add(prefix + "MatrixSolveLs", leastSquares);
  }
});
