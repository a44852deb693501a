// Sparse tensors, which are a matrix of indices, a vector of values and a dense shape.

#include "compiler/ops/OpTable.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Operands.h"
#include "compiler/ops/families/Positions.h"

using namespace mlir;
using namespace tfaot;

/// Where each row begins, if an empty one takes one entry.
static Tensor rowStarts(const Tensor &counts) {
  auto accumulate = [&](Indices, ArrayRef<Buffer> starts) {
    forRange(0, counts.dim(0), convert(0, counts.dtype()), [&](const Index &row, Carried start) {
      starts[0].store(row, start[0]);
      return Exprs{start[0] + max(counts(row), 1)};
    });
  };
  return serial({}, emptyTensor(counts.shape(), counts.dtype()), accumulate).front();
}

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
  Index total = asExtent(indexOnHost(reduce(
      prim::Combiner::Add, {}, rows, [&](Indices, Indices k) { return max(counts(k), 1); })));
  Tensor starts = rowStarts(counts);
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

/// Input 2, with a -1 replaced by whatever gives it `size` elements.
static Shape completedShape(const Node &node, const Index &size) {
  Shape shape = node.indices(2);
  Shape given;
  Index unknowns = 0;
  for (const Index &dim : shape) {
    node.require(dim >= -1, "its new shape holds {0}", dim);
    unknowns += oneIfNegative(dim);
    given.push_back(dim + 2 * oneIfNegative(dim));
  }
  requireAddressable(node, given);
  node.require(unknowns <= 1, "its new shape holds -1 more than once");
  node.require((unknowns == 0) | (product(given) > 0), "it cannot infer a size beside one of 0");
  Index inferred = size / asExtent(max(product(given), 1));
  for (Index &dim : shape)
    dim = asExtent(dim + oneIfNegative(dim) * (inferred + 1));
  node.unify(size, product(shape), "the numbers of elements before and after");
  return shape;
}

static Results sparseReshape(const Node &node) {
  const Tensor &indices = typedInput(node, 0, Takes::Integers, /*rank=*/2);
  Shape from = sizesInput(node, 1);
  requireAddressable(node, from);
  node.unify(indices.dim(1), from.size(), "the length of an index and the rank");
  Shape to = completedShape(node, product(from));
  auto placeOf = [&](const Index &entry) {
    Shape place;
    for (size_t axis = 0; axis < from.size(); ++axis)
      place.push_back(Index::of(indices({entry, axis})));
    return place;
  };
  requireAll(
      node, indices.dim(0), [&](Indices i) { return inBounds(placeOf(i[0]), from); },
      "an index is out of range for its dense shape");
  Tensor moved = map({indices.dim(0), to.size()}, [&](Indices i) {
    Expr element = convert(0, DType::Int64);
    for (auto [axis, at] : llvm::enumerate(delinearize(linearize(placeOf(i[0]), from), to)))
      element = select(i[1] == Index(axis), convert(at, DType::Int64), element);
    return element;
  });
  return {moved, tensorOf(Index(to.size()), Exprs(to.begin(), to.end()), DType::Int64)};
}

static const OpFamily sparseOps([](OpTable &ops) {
  ops.add("SparseFillEmptyRows", fillEmptyRows).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
  ops.add("SparseReshape", sparseReshape).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
});
