// Products of matrices.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Delegate.h"
#include "compiler/frontends/tflite/operators/Linear.h"

using namespace mlir;

namespace tfaot::tflite {

/// Unless it keeps its dimensions, the input is cut into rows of the weights' length.
static Results fullyConnected(const Node &node) {
  node.choiceAttr("weights_format", {"DEFAULT"});
  const Index &depth = node.input(1, /*rank=*/2).dim(1);
  bool keepsDims = node.boolAttr("keep_num_dims");
  auto multiply = [&](const Tensor &x, const Tensor &weights) {
    if (keepsDims)
      return timesTransposed(node, x, weights);
    node.require((depth > 0) & (x.size() % max(depth, 1) == 0),
                 "cannot cut {0} elements into rows of {1}", {x.size(), depth});
    return timesTransposed(node, reshape(x, {asExtent(x.size() / depth), depth}), weights);
  };
  inputOfRankAtLeast(node, 0, keepsDims ? 1 : 0);
  return LinearLayer{.scaleProduct = ScaleProduct::Single}.apply(node, multiply);
}

static Results batchMatMulOperator(const Node &node) {
  LinearLayer layer{.channelAxis = node.boolAttr("adj_y") ? -2 : -1,
                    .scaleProduct = ScaleProduct::Single};
  return layer.apply(node, [&](const Tensor &a, const Tensor &b) {
    return compute(node, "BatchMatMulV2", {a, b});
  });
}

static const OpFamily matMulOperators([](OpTable &ops) {
  ops.add("tfl.FULLY_CONNECTED", fullyConnected);
  ops.add("tfl.BATCH_MATMUL", batchMatMulOperator);
});

} // namespace tfaot::tflite
