// Determinants.

#include "compiler/algorithms/linalg/Lu.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results signAndLogDeterminant(const Node &node) {
  auto [sign, logarithm] = logDeterminant(squareInput(node));
  return {sign, logarithm};
}

static Results determinant(const Node &node) {
  auto [sign, logarithm] = logDeterminant(squareInput(node));
  return map(sign.shape(), [&](Indices i) { return sign(i) * apply<math::ExpOp>(logarithm(i)); });
}

static const OpFamily matrixDeterminantOps([](OpTable &ops) {
  ops.add("LogMatrixDeterminant", signAndLogDeterminant);
  ops.add("MatrixDeterminant", determinant);
  ops.add("BatchMatrixDeterminant", determinant);
});
