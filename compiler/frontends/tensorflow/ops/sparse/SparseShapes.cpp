// Ops that reshape, reorder, slice or join sparse tensors.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/frontends/tensorflow/ops/common/CompleteShape.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/SparseTensor.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results sparseReshape(const Node &node) {
  const Tensor &indices = typedInput(node, 0, Takes::Integers, /*rank=*/2);
  Shape from = denseShapeInput(node, 1, indices);
  requireAddressable(node, from);
  Shape asked = node.indices(2);
  Shape to = completedShape(node, from, asked);
  Expr infers = boolean(false);
  for (const Index &size : asked)
    infers = infers | (size < 0);
  node.require((!infers) | (product(asked) != 0), "it cannot infer a size beside one of 0");
  Exprs oldSizes = wideSizes(from), newSizes = wideSizes(to);
  Tensor moved = mapTuples(indices.dim(0), std::ssize(to), DType::Int64, [&](Indices i) {
    Expr position = convert(0, DType::Int64);
    for (auto [axis, size] : llvm::enumerate(oldSizes)) {
      Expr index = convert(indices({i[0], axis}), DType::Int64);
      node.require((index >= 0) & (index < size), "an index is out of range for its dense shape");
      position = position * size + index;
    }
    return unravelled(position, newSizes);
  });
  return {moved, tensorOf(Index(to.size()), newSizes, DType::Int64)};
}

static Results sparseReorder(const Node &node) {
  return SparseTensor::fromInputs(node, 0).sorted(node).results();
}

static Results sparseSlice(const Node &node) {
  SparseTensor x = SparseTensor::fromInputs(node, 0);
  Shape offsets = denseShapeInput(node, 3, x.indices);
  Shape sizes = denseShapeInput(node, 4, x.indices);
  for (auto [offset, size, whole] : llvm::zip_equal(offsets, sizes, x.shape)) {
    size = asExtent(min(size, whole - offset));
    offset = -offset;
  }
  SparseTensor all = x.shifted(sizes, offsets);
  return all.entriesAt(positionsWhere(all.isInside())).results();
}

static Results sparseConcat(const Node &node) {
  size_t count = node.inputCount() / 3;
  SparseTensor whole = SparseTensor::fromInputs(node, 0, count);
  int64_t axis = node.axis(node.intAttr("concat_dim"), whole.rank());
  for (size_t number = 1; number < count; ++number) {
    SparseTensor part = SparseTensor::fromInputs(node, number, count);
    node.requireSameType(whole.values, part.values);
    node.unify(whole.rank(), part.rank(), "the ranks of its inputs");
    unifyShapes(node, removed(whole.shape, axis), removed(part.shape, axis),
                "the other dimensions");
    Shape begins = replaced(Shape(whole.rank(), 0), axis, whole.shape[axis]);
    whole.shape[axis] += part.shape[axis];
    whole = whole.followedBy(part.shifted(whole.shape, begins));
  }
  return whole.sorted(node).results();
}

static const OpFamily sparseShapeOps([](OpTable &ops) {
  ops.add("SparseReshape", sparseReshape).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
  ops.add("SparseReorder", sparseReorder)
      .needsRank(0, 2)
      .needsRank(1, 1)
      .needsRank(2, 1)
      .movesData();
  ops.add("SparseSlice", sparseSlice).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1).movesData();
  ops.add("SparseConcat", sparseConcat).needsRank(0, 2).movesData();
});
