#include "compiler/algorithms/linalg/LeastSquares.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/linalg/Cholesky.h"
#include "compiler/algorithms/linalg/Svd.h"
#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

Tensor tfaot::solveNormalEquations(const Checker &checker, const Tensor &a, const Tensor &b,
                                   const Expr &ridge, const Twine &ifSingular) {
  Tensor tall = tallMatrices(a);
  const Index &k = tall.dim(-1);
  Tensor gram = columnProducts(tall, tall, tall.dim(-2));
  auto [lower, isDefinite] = choleskyFactor(map(gram.shape(), [&](Indices i) {
    return gram(i) + select(i[i.size() - 2] == i.back(), ridge, 0);
  }));
  requireAll(
      checker, batchOf(a), [&](Indices i) { return (b.dim(-1) == 0) | isDefinite(i); }, ifSingular);

  Expr isWide = a.dim(-2) < a.dim(-1);
  Tensor sides =
      eitherOf(isWide, b, columnProducts(a, b, a.dim(-2)), joined(batchOf(a), k, b.dim(-1)));
  Tensor y = solveTriangular(transposedMatrices(lower),
                             solveTriangular(lower, sides, /*isLower=*/true), /*isLower=*/false);
  return eitherOf(isWide, columnProducts(a, y, k), y, joined(batchOf(a), a.dim(-1), b.dim(-1)));
}

Tensor tfaot::applyPseudoinverse(const Tensor &a, const Tensor &b) {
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
