// The greatest elements of each row.

#include "compiler/algorithms/TopK.h"
#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Heap.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// The results are in order even if `sorted` is false.
static Results topK(const Node &node, const Index &asked) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1, Takes::Numbers);
  DType placeType = integerTypeAttr(node, "index_type", DType::Int32);
  const Index &size = x.dim(-1);
  node.require((asked >= 0) & (asked <= size), "cannot take the top {0} of {1}", {asked, size});
  int64_t maximum = placeType == DType::Int16 ? INT16_MAX : kMaxHeapItems;
  node.require(size <= maximum, "takes rows of at most {0} elements, and has {1}", {maximum, size});

  Tensor places = topKPositions(x, asExtent(asked));
  return {map(places.shape(),
              [&](Indices i) { return x(joined(i.drop_back(), Index::of(places(i)))); }),
          mapUnary(places, [&](Expr place) { return convert(place, placeType); })};
}

static Results nthElement(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1, Takes::Numbers);
  Index n = node.index(1);
  node.require(inBounds(n, x.dim(-1)), "has no element {0} in a row of {1}", {n, x.dim(-1)});
  Index k = node.boolAttr("reverse") ? n + 1 : x.dim(-1) - n;
  Tensor best = topK(node, k).front().tensor();
  return map(x.shape().drop_back(), [&](Indices line) { return best(joined(line, k - 1)); });
}

/// False for a target that is out of range, and for a row with anything that is not finite.
static Results inTopK(const Node &node, const Index &k) {
  const Tensor &scores = typedInput(node, 0, Takes::Floats, /*rank=*/2);
  const Tensor &targets = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  Index rows = node.unify(scores.dim(0), targets.dim(0), "the numbers of rows and of targets");
  const Index &classes = scores.dim(1);
  Tensor wanted = map(rows, [&](Indices i) {
    return scores.readPadded({i[0], Index::of(targets(i))}, std::nan(""));
  });
  Tensor better = reduce(prim::Combiner::Add, rows, classes, [&](Indices i, Indices c) {
    return convert(scores({i[0], c[0]}) > wanted(i), DType::Int64);
  });
  Tensor areFinite = reduce(prim::Combiner::Min, rows, classes,
                            [&](Indices i, Indices c) { return isFinite(scores({i[0], c[0]})); });
  return map(rows, [&](Indices i) {
    return areFinite(i) & isFinite(wanted(i)) & (better(i) < convert(k, DType::Int64));
  });
}

static const OpFamily topKOps([](OpTable &ops) {
  ops.add("TopK", [](const Node &node) { return topK(node, node.intAttr("k")); });
  ops.add("TopKV2", [](const Node &node) { return topK(node, node.index(1)); }).needsRank(1, 0);
  ops.add("NthElement", nthElement).needsRank(1, 0);
  ops.add("InTopK", [](const Node &node) { return inTopK(node, node.intAttr("k")); })
      .needsRank(0, 2)
      .needsRank(1, 1);
  ops.add("InTopKV2", [](const Node &node) { return inTopK(node, node.index(2)); })
      .needsRank(0, 2)
      .needsRank(1, 1)
      .needsRank(2, 0);
});
