// Ops that make a tensor larger, by joining it to others or by padding it.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Operands.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Each part is written by a map of its own, into which its producer can fuse.
static Tensor concatenate(const Node &node, ArrayRef<Tensor> parts, int64_t signedAxis) {
  int64_t axis = node.axis(signedAxis, parts.front().rank());
  Shape across = removed(parts.front().shape(), axis);
  Index length = 0;
  for (const Tensor &part : parts) {
    node.unify(parts.front().rank(), part.rank(), "the ranks of its inputs");
    across = unifyShapes(node, across, removed(part.shape(), axis), "the other dimensions");
    length += part.dim(axis);
  }
  if (parts.size() == 1)
    return parts.front();
  Tensor whole = emptyTensor(inserted(across, axis, length), parts.front().dtype());
  Index begin = 0;
  for (const Tensor &part : parts) {
    whole = mapInto(whole, part.shape(),
                    [&](Indices i) { return Placed{part(i), replaced(i, axis, begin + i[axis])}; });
    begin += part.dim(axis);
  }
  return whole;
}

static Results concatAxisFirst(const Node &node) {
  return concatenate(node, node.inputs(1, node.inputCount()), node.integer(0));
}

static Results concatAxisLast(const Node &node) {
  size_t last = std::max<size_t>(node.inputCount(), 2) - 1;
  return concatenate(node, node.inputs(0, last), node.integer(last));
}

static Results concatRows(const Node &node) {
  SmallVector<Tensor> rows = node.inputs(0, node.inputCount());
  for (size_t number = 0; number < rows.size(); ++number)
    node.unify(inputOfRankAtLeast(node, number, 1).dim(0), 1, "an input's first dimension and 1");
  return concatenate(node, rows, 0);
}

static Results pack(const Node &node) {
  SmallVector<Tensor> parts = node.inputs(0, node.inputCount());
  Shape shape(parts.front().shape());
  int64_t axis = node.axis(node.intAttr("axis", 0), std::ssize(shape) + 1);
  for (const Tensor &part : parts)
    shape = unifyShapes(node, shape, part.shape(), "the dimensions of its inputs");
  Tensor whole = emptyTensor(inserted(shape, axis, parts.size()), parts.front().dtype());
  for (auto [number, part] : llvm::enumerate(parts))
    whole = mapInto(whole, part.shape(),
                    [&](Indices i) { return Placed{part(i), inserted(i, axis, number)}; });
  return whole;
}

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

/// Where each part of a concatenation begins, from the parts' shapes.
static Results concatOffset(const Node &node) {
  Shape first = node.indices(1);
  int64_t axis = node.axis(node.integer(0), std::ssize(first));
  Shape begin(first.size(), 0);
  Results offsets;
  for (size_t number = 1; number < node.inputCount(); ++number) {
    Shape part = countedIndices(node, number, std::ssize(first));
    unifyShapes(node, removed(first, axis), removed(part, axis), "the other dimensions");
    offsets.emplace_back(tensorOf({begin.size()}, Exprs(Indices(begin)), node.input(1).dtype()));
    begin[axis] += part[axis];
  }
  return offsets;
}

static const OpFamily joinOps([](OpTable &ops) {
  ops.add("Concat", concatAxisFirst);
  ops.add("ConcatV2", concatAxisLast);
  ops.add("ConcatOffset", concatOffset);
  ops.add("ParallelConcat", concatRows);
  ops.add("Pack", pack);
  ops.add("Pad", [](const Node &node) { return padWith(node, 0); }).keepsRank();
  ops.add("PadV2", padWithValue).keepsRank();
  ops.add("MirrorPad", mirrorPad).keepsRank();
  ops.add("MirrorPadGrad", mirrorPadGrad).keepsRank();
});
