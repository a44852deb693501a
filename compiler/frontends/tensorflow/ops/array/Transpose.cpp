// Permutations.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results transpose(const Node &node) {
  const Tensor &x = node.input(0);
  if (llvm::is_contained(axisSetInput(node, 1, x.rank()), false))
    node.refuse("its permutation must list every axis of the shape " + describe(x.shape()));
  auto fromStart = [&](int64_t axis) { return node.axis(axis, x.rank()); };
  return transposed(x, llvm::map_to_vector(node.integers(1), fromStart));
}

static Results invertPermutation(const Node &node) {
  constexpr int kUnclaimed = -1;
  const Tensor &x = typedInput(node, 0, Takes::Integers, /*rank=*/1);
  auto placeOf = [&](Indices pick) {
    Shape place{Index::of(x(pick))};
    requireInside(node, place, x);
    return place;
  };
  Tensor unclaimed = filled(x.shape(), kUnclaimed, x.dtype());
  return updateSlices(unclaimed, 1, x.shape(), placeOf, [&](const Expr &old, Pick pick) -> Expr {
    node.require(old == kUnclaimed, "an index is repeated");
    return pick.outer[0];
  });
}

static const OpFamily transposeOps([](OpTable &ops) {
  ops.add("Transpose", transpose).keepsRank().movesData();
  ops.add("InvertPermutation", invertPermutation).needsRank(0, 1);
});
