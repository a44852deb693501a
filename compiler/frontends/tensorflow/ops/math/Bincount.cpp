// Counting how often each integer occurs.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/SparseTensor.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

constexpr int64_t kMinBincountBlock = 256;

static Index binCount(const Node &node) {
  size_t number = node.inputCount() - 2;
  node.unify(node.input(number).size(), 1, "the size of its size and a scalar's");
  return sizesInput(node, number).front();
}

/// Counts `values` in a tensor of `rows` and bins. The size and the weights are the last inputs.
/// A value beyond the size is ignored, and empty weights are all 1.
static Tensor countInBins(const Node &node, const Tensor &values, Indices rows,
                          function_ref<Shape(Indices)> rowOf) {
  size_t last = node.inputCount() - 1;
  Shape shape = joined(rows, binCount(node));
  requireAddressable(node, shape);
  Tensor weights = flattened(typedInput(node, last, Takes::Numbers));
  node.require((weights.size() == 0) | (weights.size() == values.size()),
               "has {0} weights for {1} values", {weights.size(), values.size()});
  requireAll(
      node, values.shape(), [&](Indices i) { return values(i) >= 0; }, "a value is negative");
  bool isBinary = node.boolAttr("binary_output");
  return updateSlices(
      filled(shape, 0, weights.dtype()), shape.size(), values.shape(),
      [&](Indices i) { return joined(rowOf(i), Index::of(values(i))); },
      [&](const Expr &total, Pick pick) {
        return isBinary ? Expr(1)
                        : total + weights.readPadded(linearize(pick.outer, values.shape()), 1);
      });
}

/// Sums float weights in blocks, as TensorFlow does by threads, so that a large total does not
/// absorb small weights. A block has at least as many values as there are bins, which bounds the
/// memory of the partial sums.
static Results bincount(const Node &node) {
  Tensor values = flattened(typedInput(node, 0, Takes::Integers));
  if (!isFloat(node.input(2).dtype()) || node.boolAttr("binary_output"))
    return countInBins(node, values, {}, [](Indices) { return Shape(); });
  Index block = max(binCount(node), kMinBincountBlock);
  Tensor partial = countInBins(node, values, asExtent((values.size() + block - 1) / block),
                               [&](Indices i) { return Shape{i[0] / block}; });
  return reduce(prim::Combiner::Add, partial.dim(1), partial.dim(0),
                [&](Indices bin, Indices k) { return partial({k[0], bin[0]}); });
}

static Results denseBincount(const Node &node) {
  const Tensor &values = typedInput(node, 0, Takes::Integers);
  if (values.rank() < 2)
    return bincount(node);
  return countInBins(node, node.input(0, /*rank=*/2), values.dim(0),
                     [](Indices i) { return Shape{i[0]}; });
}

static Results sparseBincount(const Node &node) {
  typedInput(node, 1, Takes::Integers);
  SparseTensor x = SparseTensor::fromInputs(node, 0);
  if (x.rank() != 1 && x.rank() != 2)
    node.refuse("its input must have rank 1 or 2");
  return countInBins(node, x.values, Indices(x.shape).drop_back(),
                     [&](Indices i) { return removed(x.placeOf(i[0]), x.rank() - 1); });
}

static const OpFamily bincountOps([](OpTable &ops) {
  ops.add("Bincount", bincount).needsRank(1, 0);
  ops.add("DenseBincount", denseBincount).needsRank(1, 0);
  ops.add("SparseBincount", sparseBincount).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
});
