// Giving each empty row of a sparse tensor one entry.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/RowSplits.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// The entries come out sorted by row, and within a row in the order that they had.
static Results fillEmptyRows(const Node &node) {
  const Tensor &indices = typedInput(node, 0, Takes::Integers, /*rank=*/2);
  const Tensor &values = node.input(1, /*rank=*/1);
  const Tensor &denseShape = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  const Tensor &filler = node.input(3, /*rank=*/0);
  node.requireSameType(values, filler);
  Index count = node.unify(indices.dim(0), values.dim(0), "the numbers of indices and of values");
  Index rank = node.unify(indices.dim(1), denseShape.dim(0), "the length of an index and the rank");
  node.require(rank > 0, "its dense shape is empty");
  Index rows = indexOnHost(map({}, [&](Indices) { return denseShape.readPadded(Index(0), 0); }));
  node.require(rows >= 0, "it cannot have {0} rows", rows);
  requireAddressable(node, {rows, rank});
  rows = asExtent(rows);
  auto rowOf = [&](Indices entry) {
    return Shape{Index::of(indices.readPadded({entry[0], 0}, 0))};
  };
  requireAll(
      node, count, [&](Indices i) { return inBounds(rowOf(i), rows); }, "a row is out of range");

  Tensor counts = updateSlices(filled(rows, 0, DType::Int64), 1, count, rowOf,
                               [](const Expr &old, Pick) { return old + 1; });
  Tensor isEmpty = map(rows, [&](Indices i) { return counts(i) == 0; });
  // An empty row takes one entry.
  Tensor starts =
      RowSplits::fromLengths(map(rows, [&](Indices i) { return max(counts(i), 1); })).splits;
  Index total = asExtent(indexOnHost(map({}, [&](Indices) { return starts(rows); })));
  auto takePlaces = [&](Indices, ArrayRef<Buffer> buffers) {
    const Buffer &nextFree = buffers[0];
    forRange(0, count, [&](const Index &entry) {
      Expr place = nextFree.load(rowOf(entry));
      nextFree.store(rowOf(entry), place + 1);
      buffers[1].store(entry, place);
    });
  };
  Tensor places = serial({}, {starts, emptyTensor(count, DType::Int64)}, takePlaces).back();

  // Each row first gets the filler's entry, which its own first entry then replaces.
  auto startOf = [&](Indices row) { return Shape{Index::of(starts(row))}; };
  auto placeOf = [&](Indices entry) { return Shape{Index::of(places(entry))}; };
  auto moveInto = [&](const Tensor &dest, const Tensor &entries) {
    return updateSlices(dest, 1, count, placeOf, [&](const Expr &, Pick pick) {
      return entries(joined(pick.outer, pick.inner));
    });
  };
  Tensor fillerIndices = updateSlices(
      filled({total, rank}, 0, indices.dtype()), 1, rows, startOf, [](const Expr &zero, Pick pick) {
        return select(pick.inner[0] == 0, Expr(pick.outer[0]).like(zero), zero);
      });
  Tensor fillerValues = map(total, [&](Indices) { return filler({}); });
  return {moveInto(fillerIndices, indices), moveInto(fillerValues, values), isEmpty, places};
}

/// Each entry gets the gradient at its place. The default value gets the sum of all the others.
static Results fillEmptyRowsGradient(const Node &node) {
  const Tensor &places = typedInput(node, 0, Takes::Integers, /*rank=*/1);
  const Tensor &gradients = typedInput(node, 1, Takes::Numbers, /*rank=*/1);
  auto placeOf = [&](Indices entry) { return Shape{Index::of(places(entry))}; };
  requireAll(
      node, places.shape(), [&](Indices i) { return inBounds(placeOf(i), gradients.shape()); },
      "an index is out of range");
  Tensor rest = updateSlices(gradients, 1, places.shape(), placeOf,
                             [](const Expr &, Pick) { return Expr(0); });
  return {slicesAt(gradients, 1, places), reduce(prim::Combiner::Add, {}, rest.shape(),
                                                 [&](Indices, Indices k) { return rest(k); })};
}

static const OpFamily sparseFillEmptyRowOps([](OpTable &ops) {
  ops.add("SparseFillEmptyRows", fillEmptyRows)
      .needsRank(0, 2)
      .needsRank(1, 1)
      .needsRank(2, 1)
      .movesData();
  ops.add("SparseFillEmptyRowsGrad", fillEmptyRowsGradient)
      .needsRank(0, 1)
      .needsRank(1, 1)
      .linear();
});
