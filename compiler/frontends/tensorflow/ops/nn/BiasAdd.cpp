// Adding a bias to each channel, and the gradient of that.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

static Results biasAdd(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2, Takes::Numbers);
  const Tensor &bias = node.input(1, /*rank=*/1);
  node.requireSameType(x, bias);
  int64_t axis = node.choiceAttr("data_format", {"NHWC", "NCHW"}) == "NCHW" ? 1 : x.rank() - 1;
  node.unify(x.dim(axis), bias.dim(0), "the numbers of channels and of biases");
  return map(x.shape(), [&](Indices i) { return x(i) + bias(i[axis]); });
}

static Results biasAddGrad(const Node &node) {
  const Tensor &dy = inputOfRankAtLeast(node, 0, 2, Takes::Numbers);
  int64_t axis = node.choiceAttr("data_format", {"NHWC", "NCHW"}) == "NCHW" ? 1 : dy.rank() - 1;
  return reduce(Combiner::Add, dy.dim(axis), removed(dy.shape(), axis),
                [&](Indices c, Indices rest) { return dy(inserted(rest, axis, c[0])); });
}

static const OpFamily biasAddOps([](OpTable &ops) {
  for (StringRef kind : {"BiasAdd", "BiasAddV1"})
    ops.add(kind, biasAdd).keepsRank().needsRank(1, 1).linear();
  ops.add("BiasAddGrad", biasAddGrad).linear();
});
