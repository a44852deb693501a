// Tensors whose elements are all the same.

#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/ListAccess.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results fillWithValue(const Node &node) {
  Tensor value = scalarInput(node, 1);
  Shape shape = sizesInput(node, 0);
  requireAddressable(node, shape);
  return map(shape, [&](Indices) { return value({}); });
}

/// It is zeroed even if `init` is false, so that results are deterministic.
static Results allocateZeros(const Node &node) {
  Shape shape = sizesInput(node, 0);
  requireAddressable(node, shape);
  return filled(shape, 0, node.typeAttr("dtype"));
}

static Results filledLike(const Node &node, int element) {
  return filled(node.input(0).shape(), element, node.input(0).dtype());
}

static Results zerosLike(const Node &node) {
  return node.edge(0).list() ? Edge(zeroed(listInput(node))) : filledLike(node, 0);
}

static const OpFamily fillOps([](OpTable &ops) {
  ops.add("Fill", fillWithValue).needsRank(1, 0).movesData();
  ops.add("Empty", allocateZeros).movesData();
  ops.add("ZerosLike", zerosLike).keepsRank().movesData();
  ops.add("OnesLike", [](const Node &node) { return filledLike(node, 1); }).keepsRank();
});
