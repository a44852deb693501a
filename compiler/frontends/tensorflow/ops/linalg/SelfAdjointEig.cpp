// Eigenvalues and eigenvectors of symmetric matrices.

#include "compiler/algorithms/linalg/SymmetricEigen.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results selfAdjointEig(const Node &node) {
  bool hasVectors = node.boolAttr("compute_v");
  auto [values, vectors] = symmetricEigensystem(node, squareInput(node), hasVectors);
  return {values, hasVectors ? vectors : filled({}, 0, values.dtype())};
}

static const OpFamily selfAdjointEigOps([](OpTable &ops) {
  ops.add("SelfAdjointEigV2", selfAdjointEig);
  ops.add("BatchSelfAdjointEigV2", selfAdjointEig);
});
