// The Cholesky decomposition.

#include "compiler/algorithms/linalg/Cholesky.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// As in TensorFlow, a matrix that is not positive definite gives a triangle of NaN.
static Results cholesky(const Node &node) {
  auto [lower, isDefinite] = choleskyFactor(squareInput(node));
  return map(lower.shape(), [&](Indices i) {
    Expr element = lower(i);
    return select(i.back() > i[i.size() - 2], 0, select(isDefinite(i.drop_back(2)), element, NAN));
  });
}

static const OpFamily choleskyOps([](OpTable &ops) {
  ops.add("Cholesky", cholesky);
  ops.add("BatchCholesky", cholesky);
});
