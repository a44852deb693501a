// The singular value decomposition.

#include "compiler/algorithms/linalg/Svd.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results singularValueDecomposition(const Node &node) {
  const Tensor &a = matricesInput(node);
  if (!node.boolAttr("compute_uv")) {
    Tensor unused = filled({}, 0, a.dtype());
    return {singularFactors(a, SingularVectors::None).values, unused, unused};
  }
  auto [values, u, v] = singularFactors(a, node.boolAttr("full_matrices") ? SingularVectors::Full
                                                                          : SingularVectors::Thin);
  return {values, u, v};
}

static const OpFamily svdOps([](OpTable &ops) {
  ops.add("Svd", singularValueDecomposition);
  ops.add("BatchSvd", singularValueDecomposition);
});
