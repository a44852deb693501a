// The QR decomposition.

#include "compiler/algorithms/linalg/Qr.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results qrDecomposition(const Node &node) {
  const Tensor &a = matricesInput(node);
  const Index &m = a.dim(-2);
  Index steps = min(m, a.dim(-1));
  Index inner = node.boolAttr("full_matrices") ? m : steps;
  QrFactors factors(a, steps, /*pivots=*/false);
  return {factors.applyQ(identities(batchOf(a), m, inner, a.dtype())),
          mapMatrices(batchOf(a), inner, a.dim(-1), std::bind_front(&QrFactors::r, &factors))};
}

static const OpFamily qrOps([](OpTable &ops) { ops.add("Qr", qrDecomposition); });
