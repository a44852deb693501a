// Ops that combine the rows that have the same segment id.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/RowSplits.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/algorithms/Sort.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// Combines each row of `x` into the row of `start` that its id names, if there is one.
static Tensor combineRows(Combiner combiner, const Tensor &start, const Tensor &ids,
                          const Tensor &x) {
  auto placeOf = [&](Indices pick) { return Shape{Index::of(ids(pick))}; };
  return updateSlices(start, 1, ids.shape(), placeOf, [&](const Expr &old, Pick pick) {
    Expr fresh = x(joined(pick.outer, pick.inner));
    // As in TensorFlow, NaN takes the place of an extreme, and the next row takes that of NaN.
    if (combiner == Combiner::Max || combiner == Combiner::Min)
      return combiner == Combiner::Max ? orderedMax(fresh, old) : orderedMin(fresh, old);
    return combine(combiner, old, fresh);
  });
}

static Expr neutralOf(Combiner combiner, DType dtype) {
  Type element = storageType(dtype, builder().getContext());
  if (combiner == Combiner::Max)
    return lowest(element, isUnsigned(dtype));
  if (combiner == Combiner::Min)
    return highest(element, isUnsigned(dtype));
  return identityOf(combiner, element);
}

static Index segmentCountInput(const Node &node, size_t number) {
  node.unify(node.input(number).size(), 1, "the size of a count and a scalar's");
  return sizesInput(node, number).front();
}

/// Rows with a negative id are dropped. Extremes start from the finite end of their type.
static Results unsortedSegments(const Node &node, Combiner combiner) {
  const Tensor &ids = typedInput(node, 1, Takes::Integers);
  const Tensor &x = inputOfRankAtLeast(node, 0, ids.rank(), Takes::Numbers);
  unifyShapes(node, x.shape().take_front(ids.rank()), ids.shape(),
              "the first dimensions of its data and its segment ids");
  Index count = segmentCountInput(node, 2);
  Shape shape = joined(count, x.shape().drop_front(ids.rank()));
  requireAddressable(node, shape);
  requireAll(
      node, ids.shape(), [&](Indices i) { return Index::of(ids(i)) < count; },
      "a segment id is out of range for num_segments");
  Expr start = combiner == Combiner::Max   ? lowestFinite(node, x.dtype())
               : combiner == Combiner::Min ? highestFinite(node, x.dtype())
                                           : neutralOf(combiner, x.dtype());
  return combineRows(combiner, filled(shape, start, x.dtype()), ids, x);
}

/// Makes a segment's result from its total and its number of rows.
using SegmentEpilogue = Expr (*)(const Expr &total, const Expr &rows);

static Expr totalAsItIs(const Expr &total, const Expr &) { return total; }
static Expr zeroIfEmpty(const Expr &total, const Expr &rows) { return select(rows == 0, 0, total); }
static Expr overCount(const Expr &total, const Expr &rows) {
  return total / max(rows.like(total), 1);
}
static Expr overRootOfCount(const Expr &total, const Expr &rows) {
  return total / apply<math::SqrtOp>(max(rows.like(total), 1));
}

static Tensor rowsPerSegment(const Tensor &ids, const Index &count) {
  return combineRows(Combiner::Add, filled(count, 0, DType::Int64), ids,
                     filled(ids.shape(), 1, DType::Int64));
}

/// The number of segments is input 3, if there is one. A sum may take just some `rows` of `x`.
static Tensor sortedSegments(const Node &node, const Tensor &x, const Tensor &ids,
                             Combiner combiner, SegmentEpilogue epilogue, const Tensor &rows = {}) {
  auto rowOf = [&](const Index &item) { return rows.exists() ? Index::of(rows(item)) : item; };
  node.unify((rows.exists() ? rows : x).dim(0), ids.dim(0),
             "the numbers of rows and of segment ids");
  requireAll(
      node, ids.shape(), [&](Indices i) { return ids(i) >= ids.readPadded(i[0] - 1, 0); },
      "a segment id is negative or out of order");
  Index needed = rowsNeeded(node, ids);
  Index count = node.inputCount() > 3 ? segmentCountInput(node, 3) : needed;
  node.require(needed <= count, "a segment id is out of range for num_segments");
  Shape shape = replaced(x.shape(), 0, count);
  requireAddressable(node, shape);
  RowSplits segments{risingPartitionPoints(count + 1, ids.dim(0), [&](Indices i, const Index &row) {
    return Index::of(ids(row)) < i[0];
  })};
  Tensor totals =
      combiner == Combiner::Add
          ? segments.fold(combiner, x, rowOf)
          : combineRows(combiner, filled(shape, neutralOf(combiner, x.dtype()), x.dtype()), ids, x);
  return map(shape, [&](Indices i) { return epilogue(totals(i), segments.length(i[0])); });
}

static Results sparseSegments(const Node &node, SegmentEpilogue epilogue) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1, Takes::Numbers);
  const Tensor &rows = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  if (epilogue != totalAsItIs)
    node.requireFloat(x);
  requireAll(
      node, rows.shape(), [&](Indices i) { return inBounds(Index::of(rows(i)), x.dim(0)); },
      "an index is out of range for the shape " + describe(x.shape()));
  const Tensor &ids = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  return sortedSegments(node, x, ids, Combiner::Add, epilogue, rows);
}

/// The first version gives the gradient of every row. The second gives only those of the rows that
/// were read, and their numbers.
static Results sparseSegmentsGradient(const Node &node, SegmentEpilogue epilogue, bool isSparse) {
  const Tensor &gradients = inputOfRankAtLeast(node, 0, 1, Takes::Floats);
  const Tensor &rows = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  const Tensor &ids = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  Index count = node.unify(rows.dim(0), ids.dim(0), "the numbers of indices and of segment ids");
  Shape whole = replaced(gradients.shape(), 0, segmentCountInput(node, 3));
  requireAddressable(node, whole);
  auto areInside = [&](Indices i) {
    return inBounds({Index::of(rows(i)), Index::of(ids(i))}, {whole.front(), gradients.dim(0)});
  };
  requireAll(node, count, areInside, "an index or a segment id is out of range");
  Tensor sizes = rowsPerSegment(ids, gradients.dim(0));
  Tensor shares = slicesAt(
      map(gradients.shape(), [&](Indices i) { return epilogue(gradients(i), sizes(i[0])); }), 1,
      ids);
  if (!isSparse)
    return combineRows(Combiner::Add, filled(whole, 0, gradients.dtype()), rows, shares);

  Tensor read = positionsWhere(
      mapUnary(rowsPerSegment(rows, whole.front()), [](Expr times) { return times > 0; }));
  Tensor places = partitionPoints(count, read.dim(0), [&](Indices i, const Index &k) {
    Expr row = convert(rows(i), DType::Int64);
    return read(k) < row;
  });
  Tensor zeros = filled(replaced(whole, 0, read.dim(0)), 0, gradients.dtype());
  return {combineRows(Combiner::Add, zeros, places, shares),
          mapUnary(read, [&](Expr row) { return convert(row, rows.dtype()); })};
}

static const OpFamily segmentReductionOps([](OpTable &ops) {
  auto addUnsorted = [&](StringRef kind, Combiner combiner) -> OpEntry & {
    return ops.add(kind, [=](const Node &node) { return unsortedSegments(node, combiner); })
        .needsRank(2, 0);
  };
  addUnsorted("UnsortedSegmentSum", Combiner::Add).linear();
  addUnsorted("UnsortedSegmentProd", Combiner::Mul);
  addUnsorted("UnsortedSegmentMin", Combiner::Min);
  addUnsorted("UnsortedSegmentMax", Combiner::Max);

  auto addSorted = [&](StringRef kind, Combiner combiner, SegmentEpilogue epilogue) -> OpEntry & {
    auto lower = [=](const Node &node) {
      const Tensor &x = inputOfRankAtLeast(node, 0, 1, Takes::Numbers);
      const Tensor &ids = typedInput(node, 1, Takes::Integers, /*rank=*/1);
      return sortedSegments(node, x, ids, combiner, epilogue);
    };
    return ops.add(kind, lower).needsRank(1, 1);
  };
  addSorted("SegmentSum", Combiner::Add, totalAsItIs).linear();
  addSorted("SegmentMean", Combiner::Add, overCount).linear();
  addSorted("SegmentProd", Combiner::Mul, totalAsItIs);
  addSorted("SegmentMin", Combiner::Min, zeroIfEmpty);
  addSorted("SegmentMax", Combiner::Max, zeroIfEmpty);

  auto addSparse = [&](StringRef kind, SegmentEpilogue epilogue) {
    auto add = [&](StringRef suffix, Lowering lower) {
      ops.add((kind + suffix).str(), std::move(lower)).needsRank(1, 1).needsRank(2, 1);
    };
    for (StringRef suffix : {"", "WithNumSegments"})
      add(suffix, [=](const Node &node) { return sparseSegments(node, epilogue); });
    add("Grad", [=](const Node &node) { return sparseSegmentsGradient(node, epilogue, false); });
    add("GradV2", [=](const Node &node) { return sparseSegmentsGradient(node, epilogue, true); });
  };
  addSparse("SparseSegmentSum", totalAsItIs);
  addSparse("SparseSegmentMean", overCount);
  addSparse("SparseSegmentSqrtN", overRootOfCount);
});
