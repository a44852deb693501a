// Ops that make sparse tensors or move their entries.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Operands.h"
#include "compiler/frontends/tensorflow/ops/Positions.h"
#include "compiler/frontends/tensorflow/ops/Selections.h"
#include "compiler/frontends/tensorflow/ops/Shapes.h"
#include "compiler/frontends/tensorflow/ops/SparseTensor.h"
#include "compiler/lowering/OpTable.h"

#include "llvm/ADT/StringSwitch.h"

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

/// What did not come from an entry came from the filler.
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

/// The sets lie along the last axis, and each result is in increasing order.
static Results denseSetOperation(const Node &node) {
  using prim::Combiner;
  const Tensor &a = inputOfRankAtLeast(node, 0, 2, Takes::Integers);
  const Tensor &b = inputOfRankAtLeast(node, 1, 2);
  node.requireSameType(a, b);
  Shape sets = unifyShapes(node, a.shape().drop_back(), b.shape().drop_back(),
                           "the first dimensions of its inputs");
  StringRef operation = node.choiceAttr("set_operation", {"a-b", "b-a", "intersection", "union"});
  Index length = a.dim(-1) + b.dim(-1);
  Tensor both = map(joined(sets, length), [&](Indices i) {
    Expr late = b.readPadded(joined(i.drop_back(), i.back() - a.dim(-1)), 0);
    return select(i.back() < a.dim(-1), a.readPadded(i, 0), late);
  });
  auto occurrence = [&](Combiner combiner) {
    return reduce(combiner, both.shape(), length, [&](Indices i, Indices k) {
      Expr element = both(i);
      Expr isEqual = element == both(joined(i.drop_back(), k));
      return convert(select(isEqual, k[0], i.back()), DType::Int64);
    });
  };
  Tensor first = occurrence(Combiner::Min), last = occurrence(Combiner::Max);
  Tensor isKept = map(both.shape(), [&](Indices i) {
    Expr isInA = i.back() < a.dim(-1);
    Expr isInB = Index::of(last(i)) >= a.dim(-1);
    Expr belongs = llvm::StringSwitch<Expr>(operation)
                       .Case("a-b", !isInB)
                       .Case("b-a", !isInA)
                       .Case("intersection", isInA & isInB)
                       .Default(boolean(true));
    return belongs & (Index::of(first(i)) == i.back());
  });
  Tensor columns = reduce(Combiner::Add, both.shape(), length, [&](Indices i, Indices k) {
    Shape other = joined(i.drop_back(), k);
    Expr element = both(i);
    Expr isLess = both(other) < element;
    return convert(isLess & isKept(other), DType::Int64);
  });

  Tensor positions = positionsWhere(isKept);
  Tensor ranks = slicesAt(columns, both.rank(), positions);
  Tensor indices = mapTuples(positions.shape(), both.rank(), DType::Int64, [&](Indices i) {
    Shape place = delinearize(Index::of(positions(i)), both.shape());
    place.back() = Index::of(ranks(i));
    return Exprs(Indices(place));
  });
  Shape shape = joined(sets, rowsNeeded(node, ranks));
  return SparseTensor{indices, slicesAt(both, both.rank(), positions), shape}
      .sorted(node)
      .results();
}

static const OpFamily sparseOps([](OpTable &ops) {
  ops.add("SparseFillEmptyRows", fillEmptyRows).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
  ops.add("SparseReshape", sparseReshape).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
  ops.add("SparseFillEmptyRowsGrad", fillEmptyRowsGradient).needsRank(0, 1).needsRank(1, 1);
  ops.add("SparseReorder", sparseReorder).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
  ops.add("SparseSlice", sparseSlice).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
  ops.add("SparseConcat", sparseConcat).needsRank(0, 2);
  ops.add("DenseToDenseSetOperation", denseSetOperation);
});
