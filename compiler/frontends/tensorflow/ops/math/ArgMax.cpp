// The position of the maximum or minimum along an axis.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// The first position of the extreme. NaN is ignored, and a line in which nothing beats the
/// finite end of the type gives 0.
static Results argMinOrMax(const Node &node, Combiner combiner) {
  const Tensor &x = node.input(0);
  int64_t axis = node.axis(node.integer(1), x.rank());
  // CTCGreedyDecoder uses this lowering too, and has no such attribute.
  DType dtype = integerTypeAttr(node, "output_type", DType::Int64);
  const Index &size = x.dim(axis);
  node.require(size > 0, "axis " + Twine(axis) + " is empty");

  Shape shape = removed(x.shape(), axis);
  bool isMax = combiner == Combiner::Max;
  Expr start = convert((isMax ? lowestFinite : highestFinite)(node, x.dtype()), x.dtype());
  Tensor extremes = reduce(combiner, shape, size, [&](Indices i, Indices k) {
    return (isMax ? orderedMax : orderedMin)(start, x(inserted(i, axis, k[0])));
  });
  DType counter = (size <= INT32_MAX).isTrue() ? DType::Int32 : DType::Int64;
  Tensor firsts = reduce(Combiner::Min, shape, size, [&](Indices i, Indices k) {
    Expr isExtreme = x(inserted(i, axis, k[0])) == extremes(i);
    return select(isExtreme, convert(k[0], counter), convert(size, counter));
  });
  return map(shape,
             [&](Indices i) { return convert(select(extremes(i) == start, 0, firsts(i)), dtype); });
}

static const OpFamily argMaxOps([](OpTable &ops) {
  ops.add("ArgMax", [](const Node &node) { return argMinOrMax(node, Combiner::Max); });
  ops.add("ArgMin", [](const Node &node) { return argMinOrMax(node, Combiner::Min); });
});
