// Splitting rows into groups by a tensor of ids, and stitching them together again.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Each partition costs a kernel, and a wait on the host for its size.
constexpr int64_t kMaxPartitions = 1024;

static Results dynamicPartition(const Node &node) {
  const Tensor &parts = typedInput(node, 1, Takes::Integers);
  const Tensor &x = inputOfRankAtLeast(node, 0, parts.rank());
  Shape shape = unifyShapes(node, x.shape().take_front(parts.rank()), parts.shape(),
                            "the first dimensions of its data and its partitions");
  int64_t count = node.intAttr("num_partitions");
  if (count < 1 || count > kMaxPartitions)
    node.refuse(
        llvm::formatv("has num_partitions={0}; supported are 1 to {1}", count, kMaxPartitions));
  requireAll(
      node, shape, [&](Indices i) { return inBounds(Index::of(parts(i)), Index(count)); },
      "a partition is out of range for num_partitions=" + Twine(count));
  Results results;
  for (int64_t part = 0; part < count; ++part) {
    Tensor positions = positionsWhere(mapUnary(parts, [&](Expr a) { return a == part; }));
    results.emplace_back(slicesAt(x, shape.size(), positions));
  }
  return results;
}

/// A row that no index names is 0.
static Results dynamicStitch(const Node &node) {
  size_t count = node.inputCount() / 2;
  SmallVector<Tensor> parts = node.inputs(count, 2 * count);
  auto sliceShape = [&](size_t part) {
    int64_t depth = typedInput(node, part, Takes::Integers).rank();
    return inputOfRankAtLeast(node, count + part, depth).shape().drop_front(depth);
  };
  Index size = 0;
  for (size_t part = 0; part < count; ++part) {
    const Tensor &rows = node.input(part);
    unifyShapes(node, parts[part].shape(), joined(rows.shape(), sliceShape(0)),
                "the dimensions of its data, and those of its indices and of a row");
    requireAll(node, rows.shape(), [&](Indices i) { return rows(i) >= 0; }, "an index is negative");
    size = asExtent(max(size, rowsNeeded(node, typedInput(node, part, Takes::Integers))));
  }
  Tensor merged = filled(joined(size, sliceShape(0)), 0, parts.front().dtype());
  for (size_t part = 0; part < count; ++part) {
    const Tensor &rows = node.input(part);
    merged = updateSlices(
        merged, 1, rows.shape(), [&](Indices pick) { return Shape{Index::of(rows(pick))}; },
        [&](const Expr &, Pick pick) { return parts[part](joined(pick.outer, pick.inner)); });
  }
  return merged;
}

static const OpFamily dynamicPartitionOps([](OpTable &ops) {
  ops.add("DynamicPartition", dynamicPartition).movesData();
  ops.add("DynamicStitch", dynamicStitch).movesData();
  ops.add("ParallelDynamicStitch", dynamicStitch).movesData();
});
