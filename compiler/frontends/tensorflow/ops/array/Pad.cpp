// Padding with a constant, or by mirroring.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// `element` gets the indices into `x`, which in the margins lie outside it.
static Tensor mapPadded(const Tensor &x, ArrayRef<Margin> margins,
                        function_ref<Expr(Indices)> element) {
  Shape shape;
  for (auto [size, margin] : llvm::zip_equal(x.shape(), margins))
    shape.push_back(margin.before + size + margin.after);
  return map(shape, [&](Indices i) {
    Shape source;
    for (auto [index, margin] : llvm::zip_equal(i, margins))
      source.push_back(index - margin.before);
    return element(source);
  });
}

static Tensor padWith(const Node &node, const Expr &fill) {
  const Tensor &x = node.input(0);
  return mapPadded(x, marginsInput(node, 1, x.rank()),
                   [&](Indices source) { return x.readPadded(source, fill); });
}

static Results padWithValue(const Node &node) {
  node.requireSameType(node.input(0), node.input(2));
  return padWith(node, node.scalar(2));
}

/// How many elements at the edge a mirror does not repeat.
static int64_t skippedByMirror(const Node &node) {
  return node.choiceAttr("mode", {"REFLECT", "SYMMETRIC"}) == "REFLECT" ? 1 : 0;
}

static void requireMirrorFits(const Node &node, const Index &size, const Margin &margin) {
  Index widest = max(margin.before, margin.after);
  node.require(widest <= size - skippedByMirror(node),
               "cannot mirror {0} elements of an axis of size {1}", {widest, size});
}

static Results mirrorPad(const Node &node) {
  const Tensor &x = node.input(0);
  SmallVector<Margin, 4> margins = marginsInput(node, 1, x.rank());
  int64_t skipped = skippedByMirror(node);
  for (auto [size, margin] : llvm::zip_equal(x.shape(), margins))
    requireMirrorFits(node, size, margin);
  return mapPadded(x, margins, [&](Indices outside) {
    Shape source;
    for (auto [index, size] : llvm::zip_equal(outside, x.shape()))
      source.push_back(min(max(index, skipped - 1 - index), 2 * size - 1 - skipped - index));
    return x(source);
  });
}

/// Folds the margins back in, one axis at a time.
static Results mirrorPadGrad(const Node &node) {
  Tensor dy = typedInput(node, 0, Takes::Numbers);
  SmallVector<Margin, 4> margins = marginsInput(node, 1, dy.rank());
  int64_t skipped = skippedByMirror(node);
  for (int64_t axis = 0; axis < dy.rank(); ++axis) {
    const Margin &margin = margins[axis];
    if (margin.before.is(0) && margin.after.is(0))
      continue;
    Index size = dy.dim(axis) - margin.before - margin.after;
    requireMirrorFits(node, size, margin);
    dy = map(replaced(dy.shape(), axis, asExtent(size)), [&](Indices i) {
      auto at = [&](const Index &place) { return replaced(i, axis, margin.before + place); };
      Index pastStart = i[axis] - skipped;
      Index pastEnd = size - 1 - i[axis] - skipped;
      Expr sum = dy(at(i[axis]));
      sum = sum + dy.readIf(inBounds(pastStart, margin.before), at(-1 - pastStart), 0);
      return sum + dy.readIf(inBounds(pastEnd, margin.after), at(size + pastEnd), 0);
    });
  }
  return dy;
}

static const OpFamily padOps([](OpTable &ops) {
  ops.add("Pad", [](const Node &node) { return padWith(node, 0); }).keepsRank().movesData();
  ops.add("PadV2", padWithValue).keepsRank().movesData();
  ops.add("MirrorPad", mirrorPad).keepsRank().movesData();
  ops.add("MirrorPadGrad", mirrorPadGrad).keepsRank().linear();
});
