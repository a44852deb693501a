// Fake quantization: floats are rounded to the nearest of a few evenly spaced levels.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

namespace {
/// The range from `minimum` to `maximum`, moved so that 0 is one of its levels.
class NudgedRange {
public:
  NudgedRange(const Node &node, const Expr &minimum, const Expr &maximum)
      : isEmpty((minimum == 0) & (maximum == 0)) {
    int64_t bits = node.intAttr("num_bits");
    if (bits < 2 || bits > 16)
      node.refuse("has num_bits=" + Twine(bits) + ", which must be from 2 to 16");
    int first = node.boolAttr("narrow_range") ? 1 : 0;
    int last = (1 << bits) - 1;
    step = (maximum - minimum) / (last - first);
    scale = (last - first) / (maximum - minimum);
    Expr zero = roundHalfUp(clamp(first - minimum / step, first, last));
    levelsBelowZero = zero - first;
    low = (first - zero) * step;
    high = (last - zero) * step;
  }

  Expr nearestLevel(const Expr &x) const {
    Expr steps = (clamp(x, low, high) - low) * scale - levelsBelowZero;
    return select(isEmpty, 0, apply<math::FloorOp>(steps + 0.5) * step);
  }

  /// An empty range holds everything, so that it passes gradients on.
  Expr holds(const Expr &x) const { return isEmpty | ((x >= low) & (x <= high)); }
  Expr isAbove(const Expr &x) const { return (x < low) & !isEmpty; }
  Expr isBelow(const Expr &x) const { return (x > high) & !isEmpty; }

private:
  Expr isEmpty, step, scale, levelsBelowZero, low, high;
};

/// Input `number` and its bounds. Those are the next inputs, of which there may be one for each
/// position in the last axis, or else attributes.
struct Bounded {
  Bounded(const Node &node, size_t number, int64_t boundsRank)
      : node(node), x(inputOfRankAtLeast(node, number, boundsRank, Takes::Floats)) {
    if (node.inputCount() == number + 1) {
      double from = node.floatAttr("min");
      double to = node.floatAttr("max");
      if (!(from < to))
        node.refuse(llvm::formatv("has min={0}, which must be less than max={1}", from, to));
      minimum = filled({}, from, x.dtype());
      maximum = filled({}, to, x.dtype());
      return;
    }
    minimum = node.input(number + 1);
    maximum = node.input(number + 2);
    for (const Tensor &bounds : {minimum, maximum}) {
      node.requireSameType(x, bounds);
      unifyShapes(node, x.shape().take_back(boundsRank), bounds.shape(),
                  "the dimensions of its channels and its bounds");
    }
  }

  NudgedRange rangeAt(Indices i) const {
    Indices channel = i.take_back(minimum.rank());
    return {node, minimum(channel), maximum(channel)};
  }

  const Node &node;
  Tensor x, minimum, maximum;
};
} // namespace

static Results fakeQuantize(const Node &node, int64_t boundsRank) {
  Bounded input(node, 0, boundsRank);
  return map(input.x.shape(), [&](Indices i) { return input.rangeAt(i).nearestLevel(input.x(i)); });
}

/// Each gradient goes to its element, or to the bound that the element is beyond.
static Results fakeQuantizeGradient(const Node &node, int64_t boundsRank) {
  Bounded input(node, 1, boundsRank);
  const Tensor &gradients = node.input(0);
  node.requireSameType(gradients, input.x);
  Shape shape =
      unifyShapes(node, gradients.shape(), input.x.shape(), "the dimensions of its inputs");
  auto share = [&](Expr (NudgedRange::*test)(const Expr &) const, Indices i) {
    Expr gradient = gradients(i);
    return gradient * (input.rangeAt(i).*test)(input.x(i)).like(gradient);
  };
  Results results = map(shape, [&](Indices i) { return share(&NudgedRange::holds, i); });
  for (auto test : {&NudgedRange::isAbove, &NudgedRange::isBelow})
    results.emplace_back(
        reduce(prim::Combiner::Add, input.minimum.shape(), Indices(shape).drop_back(boundsRank),
               [&](Indices channel, Indices k) { return share(test, joined(k, channel)); }));
  return results;
}

static const OpFamily fakeQuantOps([](OpTable &ops) {
  auto addWithBounds = [&](const std::string &kind, int64_t rank) {
    ops.add(kind, [=](const Node &node) { return fakeQuantize(node, rank); })
        .keepsRank()
        .needsRank(1, rank)
        .needsRank(2, rank);
    ops.add(kind + "Gradient", [=](const Node &node) { return fakeQuantizeGradient(node, rank); });
  };
  addWithBounds("FakeQuantWithMinMaxArgs", 0);
  addWithBounds("FakeQuantWithMinMaxVars", 0);
  addWithBounds("FakeQuantWithMinMaxVarsPerChannel", 1);
});
