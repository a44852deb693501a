// The shortest x that brings a x nearest to b.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/linalg/Cholesky.h"
#include "compiler/algorithms/linalg/Svd.h"
#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// (a'a + ridge)^-1 a' b, or for a wide matrix a' (a a' + ridge)^-1 b.
static Tensor solveNormalEquations(const Node &node, const Tensor &a, const Tensor &b,
                                   const Expr &ridge) {
  Tensor upright = uprightMatrices(a);
  const Index &k = upright.dim(-1);
  Tensor gram = columnProducts(upright, upright, upright.dim(-2));
  auto [lower, isDefinite] = choleskyFactor(map(gram.shape(), [&](Indices i) {
    return gram(i) + select(i[i.size() - 2] == i.back(), ridge, 0);
  }));
  requireAll(
      node, batchOf(a), [&](Indices i) { return (b.dim(-1) == 0) | isDefinite(i); },
      "its matrix is rank deficient or ill-conditioned; give it fast=false or a regularizer");

  Expr isWide = a.dim(-2) < a.dim(-1);
  Tensor sides =
      eitherOf(isWide, b, columnProducts(a, b, a.dim(-2)), joined(batchOf(a), k, b.dim(-1)));
  Tensor y = solveTriangular(transposedMatrices(lower),
                             solveTriangular(lower, sides, /*isLower=*/true), /*isLower=*/false);
  return eitherOf(isWide, columnProducts(a, y, k), y, joined(batchOf(a), a.dim(-1), b.dim(-1)));
}

/// v diag(1 / values) u' b, without the values that are rounding noise.
static Tensor applyPseudoinverse(const Tensor &a, const Tensor &b) {
  auto [values, u, v] = singularFactors(a, SingularVectors::Thin);
  const Index &k = values.dim(-1);
  Tensor along = columnProducts(u, b, a.dim(-2));
  Tensor weights = map(along.shape(), [&](Indices i) {
    Expr value = values(i.drop_back());
    Expr noise = values(joined(i.drop_back(2), Index(0))) * convert(k, a.dtype()) *
                 elementary::Format(value).epsilon();
    return select(value <= noise, 0, along(i) / value);
  });
  return columnProducts(transposedMatrices(v), weights, k);
}

/// As in TensorFlow, only the fast way heeds the regularizer.
static Results leastSquares(const Node &node) {
  const Tensor &a = matricesInput(node);
  const Tensor &b = rightHandSides(node, a.dim(-2));
  unifyShapes(node, batchOf(a), batchOf(b), "the batch dimensions");
  Expr ridge = node.scalar(2);
  node.require(ridge >= 0, "its regularizer must not be negative");
  return node.boolAttr("fast", true) ? solveNormalEquations(node, a, b, convert(ridge, a.dtype()))
                                     : applyPseudoinverse(a, b);
}

static const OpFamily matrixSolveLOps([](OpTable &ops) {
  ops.add("MatrixSolveLs", leastSquares);
  ops.add("BatchMatrixSolveLs", leastSquares);
});
