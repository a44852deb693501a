// The LU decomposition.

#include "compiler/algorithms/linalg/Lu.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results luDecomposition(const Node &node) {
  LuFactors lu = luFactors(squareInput(node));
  requireInvertible(node, lu, boolean(false));
  DType dtype = integerTypeAttr(node, "output_idx_type");
  return {lu.packed, mapUnary(lu.origins, [&](const Expr &row) { return convert(row, dtype); })};
}

static const OpFamily luOps([](OpTable &ops) { ops.add("Lu", luDecomposition); });
