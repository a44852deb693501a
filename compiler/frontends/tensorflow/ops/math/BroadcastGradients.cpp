#include "compiler/frontends/tensorflow/ops/math/BroadcastGradients.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

static Shape widenedTo(Indices shape, size_t rank) {
  return joined(Shape(rank - shape.size(), 1), shape);
}

static Index oneIfDifferent(Indices a, Indices b) {
  if (a.size() != b.size())
    return 1;
  Index distance = 0;
  for (auto [left, right] : llvm::zip_equal(a, b))
    distance += max(left - right, right - left);
  return oneIfPositive(distance);
}

/// Each operand's axes of size 1, or none if the shapes are equal.
static Results broadcastGradientArgs(const Node &node) {
  node.requireSameType(node.input(0, /*rank=*/1), node.input(1, /*rank=*/1));
  Shape a = sizesInput(node, 0);
  Shape b = sizesInput(node, 1);
  size_t rank = broadcastShapes(node, a, b).size();
  auto listFor = [&](Indices shape) {
    Index count = 0;
    Shape countsUpTo;
    for (const Index &size : widenedTo(shape, rank))
      countsUpTo.push_back(count += oneIfPositive(size) - oneIfPositive(size - 1));
    return map(asExtent(count * oneIfDifferent(a, b)), [&](Indices slot) {
      Index axis = 0;
      for (const Index &listed : countsUpTo)
        axis += oneIfPositive(slot[0] + 1 - listed);
      return convert(axis, node.input(0).dtype());
    });
  };
  return {listFor(a), listFor(b)};
}

bool tfaot::undoesDynamicBroadcast(const Node &node) {
  return node.inputCount() == 4 && !constantsOf(node.input(1).shape());
}

Tensor tfaot::undoBroadcast(const Node &node) {
  Shape own = sizesInput(node, 2);
  Shape whole = broadcastShapes(node, own, sizesInput(node, 3));
  size_t rank = whole.size();
  // A batched product has two more axes, which are not broadcast.
  const Tensor &x = inputOfRankAtLeast(node, 0, std::ssize(whole), Takes::Numbers);
  whole = unifyShapes(node, x.shape().take_front(rank), whole,
                      "the dimensions of its input and those that were broadcast to");
  own = widenedTo(own, rank);

  // Along each axis, either the result or the sum has length 1. Only the run may tell which.
  SmallVector<size_t> axes;
  Shape lengths;
  for (size_t axis = 0; axis < rank; ++axis)
    if (!own[axis].is(whole[axis]) && !(own[axis] == 1).isFalse()) {
      axes.push_back(axis);
      lengths.push_back(asExtent(whole[axis] / own[axis]));
    }
  if (axes.empty())
    return x;
  Shape shape = joined(own, x.shape().drop_front(rank));
  return reduce(Combiner::Add, shape, lengths, [&](Indices i, Indices k) {
    Shape source(i);
    for (auto [axis, step] : llvm::zip_equal(axes, k))
      source[axis] += step;
    return x(source);
  });
}

static const OpFamily broadcastGradientOps([](OpTable &ops) {
  ops.add("BroadcastGradientArgs", broadcastGradientArgs).needsRank(0, 1).needsRank(1, 1);
});
