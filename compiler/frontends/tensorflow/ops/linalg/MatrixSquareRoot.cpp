// The principal square root of a matrix.

#include "compiler/algorithms/linalg/MatrixSquareRoot.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static const OpFamily matrixSquareRootOps([](OpTable &ops) {
  ops.add("MatrixSquareRoot", [](const Node &node) { return matrixSquareRoot(squareInput(node)); });
});
