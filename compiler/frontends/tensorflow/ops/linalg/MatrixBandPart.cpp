// Zeroing what lies outside a band of diagonals.

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// A negative number of diagonals keeps them all.
static Results bandPart(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  Index below = node.index(1);
  Index above = node.index(2);
  node.require(below <= x.dim(-2), "num_lower is {0}, with only {1} rows", {below, x.dim(-2)});
  node.require(above <= x.dim(-1), "num_upper is {0}, with only {1} columns", {above, x.dim(-1)});
  return map(x.shape(), [&](Indices i) {
    Index diagonal = i.back() - i[x.rank() - 2];
    Expr isInBand = ((below < 0) | (-diagonal <= below)) & ((above < 0) | (diagonal <= above));
    return select(isInBand, x(i), 0);
  });
}

static const OpFamily matrixBandPartOps([](OpTable &ops) {
  ops.add("MatrixBandPart", bandPart).keepsRank().movesData();
});
