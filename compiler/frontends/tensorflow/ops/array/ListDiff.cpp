// The elements of one vector that another lacks.

#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Unique.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Up to here, comparing all pairs is faster than hashing.
constexpr int64_t kMaxComparedLength = 128;

static Tensor findAbsent(const Node &node, const Tensor &x, const Tensor &unwanted) {
  const Index &count = unwanted.dim(0);
  if ((count <= kMaxComparedLength).isTrue() || (x.dim(0) <= kMaxComparedLength).isTrue())
    return reduce(prim::Combiner::Min, x.shape(), count,
                  [&](Indices i, Indices k) { return x(i) != unwanted(k); });
  // Distinct values are numbered as they appear, so the unwanted ones have the lowest numbers.
  Tensor both = map(count + x.dim(0), [&](Indices i) {
    return unwanted.readPadded(i, x.readPadded(i[0] - count, 0));
  });
  Tensor numbers = uniqueSlices(node, both, 0, DType::Int32).places;
  Tensor last =
      reduce(prim::Combiner::Max, {}, count, [&](Indices, Indices k) { return numbers(k); });
  return map(x.shape(), [&](Indices i) {
    Expr number = numbers(count + i[0]);
    return number > last({});
  });
}

static Results listDiff(const Node &node) {
  const Tensor &x = node.input(0, /*rank=*/1);
  const Tensor &unwanted = node.input(1, /*rank=*/1);
  node.requireSameType(x, unwanted);
  DType placeType = integerTypeAttr(node, "out_idx");
  Tensor positions = positionsWhere(findAbsent(node, x, unwanted));
  return {slicesAt(x, 1, positions),
          mapUnary(positions, [&](Expr position) { return convert(position, placeType); })};
}

static const OpFamily listDiffOps([](OpTable &ops) {
  ops.add("ListDiff", listDiff).needsRank(0, 1).needsRank(1, 1);
});
