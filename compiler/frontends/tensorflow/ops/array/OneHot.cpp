// One-hot encoding.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results oneHot(const Node &node) {
  const Tensor &hot = typedInput(node, 0, Takes::Integers);
  Index depth = node.index(1);
  node.require(depth >= 0, "its depth is negative: {0}", depth);
  Tensor on = scalarInput(node, 2);
  Tensor off = scalarInput(node, 3);
  node.requireSameType(on, off);
  int64_t axis = node.axis(node.intAttr("axis"), hot.rank() + 1);
  return map(inserted(hot.shape(), axis, depth), [&](Indices i) {
    Expr chosen = convert(hot(removed(i, axis)), DType::Int64);
    return select(chosen == convert(i[axis], DType::Int64), on({}), off({}));
  });
}

static const OpFamily oneHotOps([](OpTable &ops) {
  ops.add("OneHot", oneHot).needsRank(1, 0).movesData();
});
