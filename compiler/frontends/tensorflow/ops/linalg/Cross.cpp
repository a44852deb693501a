// The cross product.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results crossProduct(const Node &node) {
  const Tensor &a = inputOfRankAtLeast(node, 0, 1, Takes::Numbers);
  const Tensor &b = node.input(1);
  node.requireSameType(a, b);
  Shape shape = unifyShapes(node, a.shape(), b.shape(), "the dimensions of its inputs");
  shape.back() = node.unify(shape.back(), 3, "its last dimension and 3");
  return map(shape, [&](Indices i) {
    Shape next = joined(i.drop_back(), (i.back() + 1) % 3);
    Shape previous = joined(i.drop_back(), (i.back() + 2) % 3);
    return a(next) * b(previous) - a(previous) * b(next);
  });
}

static const OpFamily crossOps([](OpTable &ops) { ops.add("Cross", crossProduct).keepsRank(); });
