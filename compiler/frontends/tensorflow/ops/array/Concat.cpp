// Joining tensors along an axis that they have, or along a new one.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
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
  int64_t axis = node.axis(node.intAttr("axis"), std::ssize(shape) + 1);
  for (const Tensor &part : parts)
    shape = unifyShapes(node, shape, part.shape(), "the dimensions of its inputs");
  Tensor whole = emptyTensor(inserted(shape, axis, parts.size()), parts.front().dtype());
  for (auto [number, part] : llvm::enumerate(parts))
    whole = mapInto(whole, part.shape(),
                    [&](Indices i) { return Placed{part(i), inserted(i, axis, number)}; });
  return whole;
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

static const OpFamily concatOps([](OpTable &ops) {
  ops.add("Concat", concatAxisFirst).movesData();
  ops.add("ConcatV2", concatAxisLast).movesData();
  ops.add("ConcatOffset", concatOffset);
  ops.add("ParallelConcat", concatRows).movesData();
  ops.add("Pack", pack).movesData();
});
