// Explicit broadcasting.

#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results broadcastArgs(const Node &node) {
  DType dtype = node.inputs(0, 2).front().dtype();
  Shape first = sizesInput(node, 0);
  Shape shape = broadcastShapes(node, first, sizesInput(node, 1));
  return tensorOf({shape.size()}, Exprs(Indices(shape)), dtype);
}

static Results broadcastTo(const Node &node) {
  const Tensor &x = node.input(0);
  Shape shape = sizesInput(node, 1);
  requireAddressable(node, shape);
  if (x.rank() > std::ssize(shape))
    node.refuse("cannot broadcast " + describe(x.shape()) + " to " + describe(shape));
  for (auto [part, size] : llvm::zip_equal(x.shape(), Indices(shape).take_back(x.rank())))
    node.require(broadcastsTo(part, size), "cannot broadcast size {0} to {1}", {part, size});
  return map(shape, [&](Indices i) { return readBroadcast(x, shape, i); });
}

static const OpFamily broadcastToOps([](OpTable &ops) {
  ops.add("BroadcastArgs", broadcastArgs).needsRank(0, 1).needsRank(1, 1);
  ops.add("BroadcastTo", broadcastTo).movesData();
});
