// Fake quantization: floats are rounded to the nearest of a few evenly spaced levels.

#include "compiler/ops/families/Elementwise.h"

using namespace mlir;
using namespace tfaot;

/// Moves the range from `least` to `most` so that 0 is one of its levels, and rounds `x` to them.
static Expr nearestLevel(const Node &node, const Expr &x, const Expr &least, const Expr &most) {
  int64_t bits = node.intAttr("num_bits", 8);
  if (bits < 2 || bits > 16)
    node.refuse("has num_bits=" + Twine(bits) + ", which must be from 2 to 16");
  int first = node.boolAttr("narrow_range", false) ? 1 : 0;
  int last = (1 << bits) - 1;
  Expr step = (most - least) / (last - first);
  Expr zero = roundHalfUp(clamp(first - least / step, first, last));
  Expr lowestLevel = (first - zero) * step;
  Expr above = clamp(x, lowestLevel, (last - zero) * step) - lowestLevel;
  Expr steps = above * ((last - first) / (most - least)) - (zero - first);
  return select((least == 0) & (most == 0), 0, apply<math::FloorOp>(steps + 0.5) * step);
}

static Results quantizeByAttributes(const Node &node) {
  double least = node.floatAttr("min", -6);
  double most = node.floatAttr("max", 6);
  if (!(least < most))
    node.refuse(llvm::formatv("has min={0}, which must be less than max={1}", least, most));
  return mapUnary(typedInput(node, 0, Takes::Floats), [&](Expr x) {
    return nearestLevel(node, x, Expr(least).like(x), Expr(most).like(x));
  });
}

/// The bounds are scalars, or vectors along the last axis.
static Results quantizeByInputs(const Node &node, int64_t boundsRank) {
  const Tensor &x = inputOfRankAtLeast(node, 0, boundsRank, Takes::Floats);
  const Tensor &least = node.input(1);
  const Tensor &most = node.input(2);
  for (const Tensor &bounds : {least, most}) {
    node.requireSameType(x, bounds);
    unifyShapes(node, x.shape().take_back(boundsRank), bounds.shape(),
                "the dimensions of its channels and its bounds");
  }
  return map(x.shape(), [&](Indices i) {
    Indices channel = i.take_back(boundsRank);
    Expr element = x(i);
    Expr low = least(channel);
    return nearestLevel(node, element, low, most(channel));
  });
}

static const OpFamily quantizationOps([](OpTable &ops) {
  auto addWithBounds = [&](StringRef kind, int64_t rank) {
    ops.add(kind, [=](const Node &node) { return quantizeByInputs(node, rank); })
        .keepsRank()
        .needsRank(1, rank)
        .needsRank(2, rank);
  };
  ops.add("FakeQuantWithMinMaxArgs", quantizeByAttributes).keepsRank();
  addWithBounds("FakeQuantWithMinMaxVars", 0);
  addWithBounds("FakeQuantWithMinMaxVarsPerChannel", 1);
});
