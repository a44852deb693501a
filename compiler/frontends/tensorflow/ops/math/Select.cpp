// Choosing each element from one of two tensors.

#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// The condition is a scalar, has one element for each row, or has the shape of the others.
static Results selectRows(const Node &node) {
  const Tensor &condition = typedInput(node, 0, Takes::Bools);
  const Tensor &whenTrue = node.input(1);
  const Tensor &whenFalse = node.input(2);
  node.requireSameType(whenTrue, whenFalse);
  Shape shape = unifyShapes(node, whenTrue.shape(), whenFalse.shape(), "its choices' dimensions");
  Indices covered =
      Indices(shape).take_front(condition.rank() > 1 ? shape.size() : condition.rank());
  unifyShapes(node, condition.shape(), covered, "the dimensions of its condition and its choices");
  return map(shape, [&](Indices i) {
    return select(condition(i.take_front(condition.rank())), whenTrue(i), whenFalse(i));
  });
}

static Results selectBroadcast(const Node &node) {
  const Tensor &condition = typedInput(node, 0, Takes::Bools);
  const Tensor &whenTrue = node.input(1);
  const Tensor &whenFalse = node.input(2);
  node.requireSameType(whenTrue, whenFalse);
  Shape shape = broadcastShapes(node, whenTrue.shape(), whenFalse.shape());
  shape = broadcastShapes(node, shape, condition.shape());
  return map(shape, [&](Indices i) {
    auto read = [&](const Tensor &x) { return readBroadcast(x, shape, i); };
    return select(read(condition), read(whenTrue), read(whenFalse));
  });
}

static const OpFamily selectOps([](OpTable &ops) {
  ops.add("Select", selectRows).keepsRank().movesData();
  ops.add("SelectV2", selectBroadcast).keepsRank().movesData();
});
