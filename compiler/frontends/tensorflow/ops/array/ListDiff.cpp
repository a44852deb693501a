// The elements of one vector that another lacks.

#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results listDiff(const Node &node) {
  const Tensor &x = node.input(0, /*rank=*/1);
  const Tensor &unwanted = node.input(1, /*rank=*/1);
  node.requireSameType(x, unwanted);
  DType placeType = integerTypeAttr(node, "out_idx");
  Tensor isAbsent = reduce(prim::Combiner::Min, x.shape(), unwanted.shape(),
                           [&](Indices i, Indices k) { return x(i) != unwanted(k); });
  Tensor positions = positionsWhere(isAbsent);
  return {slicesAt(x, 1, positions),
          mapUnary(positions, [&](Expr position) { return convert(position, placeType); })};
}

static const OpFamily listDiffOps([](OpTable &ops) {
  ops.add("ListDiff", listDiff).needsRank(0, 1).needsRank(1, 1);
});
