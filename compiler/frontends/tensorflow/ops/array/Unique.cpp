// The distinct slices along an axis, in the order that they first appear.

#include "compiler/algorithms/Unique.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results unique(const Node &node) {
  SmallVector<int64_t> axes = node.inputCount() > 1 ? node.integers(1) : SmallVector<int64_t>();
  if (axes.size() > 1)
    node.refuse("takes at most one axis");
  const Tensor &x = axes.empty() ? node.input(0, /*rank=*/1) : node.input(0);
  int64_t axis = axes.empty() ? 0 : node.axis(axes.front(), x.rank());
  DType placeType = integerTypeAttr(node, "out_idx");
  auto [values, places, counts] = uniqueSlices(node, x, axis, placeType);
  return {values, places, counts};
}

static const OpFamily uniqueOps([](OpTable &ops) {
  ops.add("Unique", unique).needsRank(0, 1);
  ops.add("UniqueWithCounts", unique).needsRank(0, 1);
  ops.add("UniqueV2", unique);
  ops.add("UniqueWithCountsV2", unique);
});
