// Ragged tensors, which are flat values and the splits of each ragged axis, outermost first.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/algorithms/RowSplits.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Sort.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

using Levels = SmallVector<RowSplits, 2>;

/// Splits that can be followed without leaving the `items` that they divide.
static RowSplits checkedSplits(const Node &node, const Tensor &splits, const Index &items) {
  node.require(splits.dim(0) > 0, "its row splits are empty");
  auto isSound = [&](Indices i) {
    Expr split = splits(i);
    Expr isInOrder = split >= splits.readPadded(i[0] - 1, 0);
    return isInOrder & (convert(split, DType::Int64) <= convert(items, DType::Int64));
  };
  requireAll(node, splits.shape(), isSound, "a row split is out of order or out of range");
  return {splits};
}

/// The first `count` inputs, which divide the rows of the next.
static Levels levelsInput(const Node &node, int64_t count) {
  if (count < 1)
    node.refuse("has no row splits");
  Levels levels;
  Index items = inputOfRankAtLeast(node, count, 1).dim(0);
  for (int64_t number : llvm::reverse(llvm::seq(count))) {
    const Tensor &splits = typedInput(node, number, Takes::Integers, /*rank=*/1);
    levels.insert(levels.begin(), checkedSplits(node, splits, items));
    items = levels.front().count();
  }
  return levels;
}

/// This and `longestRow` make the host wait for the device.
static Index itemCount(const Node &node, const RowSplits &rows) {
  Index count = indexOnHost(map({}, [&](Indices) { return rows.splits(rows.count()); }));
  requireAddressable(node, count);
  return asExtent(count);
}

static Index longestRow(const RowSplits &rows) {
  return asExtent(
      indexOnHost(reduce(prim::Combiner::Max, {}, rows.count(), [&](Indices, Indices k) {
        return convert(rows.length(k[0]), DType::Int64);
      })));
}

static Tensor splitsResult(const Node &node, const RowSplits &rows, const Index &items) {
  DType dtype = integerTypeAttr(node, "Tsplits");
  if (dtype != DType::Int64)
    node.require(items <= INT32_MAX, "{0} values are too many for 32-bit splits", items);
  return mapUnary(rows.splits, [&](Expr split) { return convert(split, dtype); });
}

/// How many steps of `delta`, which is not 0, stay short of the end of `span`.
static Expr stepsWithin(const Expr &span, const Expr &delta) {
  // So that the sum of the lengths cannot overflow.
  constexpr int64_t kMaxRowLength = int64_t{1} << 31;
  Expr steps = span.isFloat() ? apply<math::CeilOp>(span / delta)
                              : (select(delta < 0, -span, span) + abs(delta) - 1) / abs(delta);
  return convert(select(steps > 0, min(steps, kMaxRowLength), 0), DType::Int64);
}

static Results raggedRange(const Node &node) {
  SmallVector<Tensor> operands = node.inputs(0, 3);
  DType dtype = typedInput(node, 0, Takes::Numbers).dtype();
  std::optional<Index> count;
  for (auto [number, operand] : llvm::enumerate(operands))
    if (operand.rank() > 0) {
      const Index &size = node.input(number, /*rank=*/1).dim(0);
      count = node.unify(count.value_or(size), size, "the lengths of its inputs");
    }
  enum : uint8_t { Start, Limit, Delta };
  auto operand = [&](int which, Indices row) {
    const Tensor &x = operands[which];
    return convert(x(row.take_front(x.rank())), isFloat(dtype) ? dtype : DType::Int64);
  };

  Tensor lengths = map(count.value_or(1), [&](Indices row) {
    Expr start = operand(Start, row);
    Expr delta = operand(Delta, row);
    node.require(delta != 0, "a delta is 0");
    Expr length = stepsWithin(operand(Limit, row) - start, select(delta == 0, 1, delta));
    node.require(length <= INT32_MAX, "a range is too long");
    return select(length <= INT32_MAX, length, 0);
  });
  RowSplits rows = RowSplits::fromLengths(lengths);
  Index total = itemCount(node, rows);
  Tensor owners = rows.owners(total);
  Tensor values = map(total, [&](Indices i) {
    Index row = Index::of(owners(i));
    Expr start = operand(Start, row);
    return convert(start + Expr(i[0] - rows.begin(row)).like(start) * operand(Delta, row), dtype);
  });
  return {splitsResult(node, rows, total), values};
}

static Results raggedGather(const Node &node) {
  int64_t depth = node.intAttr("PARAMS_RAGGED_RANK");
  Levels levels = levelsInput(node, depth);
  const Tensor &indices = inputOfRankAtLeast(node, depth + 1, 1, Takes::Integers);
  if (node.intAttr("OUTPUT_RAGGED_RANK") != indices.rank() - 1 + depth)
    node.refuse("OUTPUT_RAGGED_RANK does not fit indices of shape " + describe(indices.shape()));
  requireAll(
      node, indices.shape(),
      [&](Indices i) { return inBounds(Index::of(indices(i)), levels.front().count()); },
      "an index is out of range");

  Results results;
  for (int64_t axis = 1; axis < indices.rank(); ++axis) {
    Tensor even = map(product(indices.shape().take_front(axis)) + 1,
                      [&](Indices i) { return convert(i[0] * indices.dim(axis), DType::Int64); });
    results.emplace_back(splitsResult(node, {even}, indices.size()));
  }
  // The rows to take from each level are the items of those taken from the one before.
  Tensor taken = reshape(indices, indices.size());
  for (const RowSplits &from : levels) {
    RowSplits to = RowSplits::fromLengths(mapUnary(
        taken, [&](Expr row) { return convert(from.length(Index::of(row)), DType::Int64); }));
    Index total = itemCount(node, to);
    results.emplace_back(splitsResult(node, to, total));
    Tensor owners = to.owners(total);
    taken = map(total, [&](Indices i) {
      Index row = Index::of(owners(i));
      Index first = from.begin(Index::of(taken(row)));
      return convert(first + i[0] - to.begin(row), DType::Int64);
    });
  }
  results.emplace_back(slicesAt(node.input(depth), 1, taken));
  return results;
}

static Results raggedToSparse(const Node &node) {
  int64_t depth = node.intAttr("RAGGED_RANK");
  Levels levels = levelsInput(node, depth);
  const Tensor &values = node.input(depth);
  Shape shape{levels.front().count()};
  SmallVector<Tensor> owners;
  for (auto [number, rows] : llvm::enumerate(levels)) {
    Index items = number + 1 < levels.size() ? levels[number + 1].count() : values.dim(0);
    auto coversAll = [&](Indices) {
      Expr beginsAtZero = rows.begin(0) == 0;
      return beginsAtZero & (rows.begin(rows.count()) == items);
    };
    requireAll(node, {}, coversAll, "its row splits do not cover all the values");
    shape.push_back(longestRow(rows));
    owners.push_back(rows.owners(items));
  }
  llvm::append_range(shape, values.shape().drop_front());

  Tensor indices = mapTuples(values.size(), std::ssize(shape), DType::Int64, [&](Indices i) {
    Shape place = delinearize(i[0], values.shape());
    for (auto [rows, owner] : llvm::reverse(llvm::zip_equal(levels, owners))) {
      Index row = Index::of(owner(place.front()));
      place = inserted(replaced(place, 0, place.front() - rows.begin(row)), 0, row);
    }
    return Exprs(Indices(place));
  });
  return {indices, reshape(values, values.size()),
          tensorOf(Index(shape.size()), Exprs(Indices(shape)), DType::Int64)};
}

static RowSplits splitsOfRowIds(const Node &node, const Tensor &ids, const Index &rows) {
  auto isSound = [&](Indices i) {
    return (ids(i) >= ids.readPadded(i[0] - 1, 0)) & (Index::of(ids(i)) < rows);
  };
  requireAll(node, ids.shape(), isSound, "a row id is out of order or out of range");
  return {risingPartitionPoints(rows + 1, ids.dim(0), [&](Indices row, const Index &item) {
    return Index::of(ids(item)) < row[0];
  })};
}

/// The inputs of RaggedTensorToTensor from the fourth on, each of the kind that an attribute names.
static Levels partitionsInput(const Node &node) {
  constexpr size_t kFirst = 3;
  auto kinds = dyn_cast_if_present<ArrayAttr>(node.attr("row_partition_types"));
  if (!kinds || !llvm::all_of(kinds, llvm::IsaPred<StringAttr>))
    node.refuse("needs strings in the attribute 'row_partition_types'");
  Levels levels;
  std::optional<Index> rows;
  for (auto [number, kind] : llvm::enumerate(kinds.getAsValueRange<StringAttr>())) {
    if (kind == "FIRST_DIM_SIZE" && number == 0) {
      node.unify(node.input(kFirst).size(), 1, "the size of its number of rows and a scalar's");
      rows = sizesInput(node, kFirst).front();
      continue;
    }
    const Tensor &partition = typedInput(node, kFirst + number, Takes::Integers, /*rank=*/1);
    if (kind == "VALUE_ROWIDS" && rows) {
      levels.push_back(splitsOfRowIds(node, partition, *rows));
      rows = partition.dim(0);
    } else if (kind == "ROW_SPLITS") {
      levels.push_back(checkedSplits(node, partition, INT64_MAX));
      rows = itemCount(node, levels.back());
    } else {
      node.refuse(llvm::formatv("cannot have {0} as row partition {1}", kind, number));
    }
  }
  if (levels.empty())
    node.refuse("has no row partitions");
  return levels;
}

/// Rows are cut short or filled up to the shape asked for, in which -1 stands for what they need.
static Results raggedToDense(const Node &node) {
  const Tensor &values = inputOfRankAtLeast(node, 1, 1);
  const Tensor &filler = node.input(2);
  node.requireSameType(values, filler);
  Indices inner = values.shape().drop_front();
  unifyShapes(node, inner, broadcastShapes(node, inner, filler.shape()),
              "the shape of a value and what its default broadcasts it to");
  Levels levels = partitionsInput(node);
  node.require(itemCount(node, levels.back()) <= values.dim(0), "has too few values for its rows");
  Shape needed = joined(levels.front().count(), llvm::map_to_vector(levels, longestRow), inner);
  Shape shape = node.input(0).rank() == 0 ? Shape(needed.size(), -1)
                                          : countedIndices(node, 0, std::ssize(needed));
  for (auto [size, fallback] : llvm::zip_equal(shape, needed))
    size = asExtent(max(size, 0) + oneIfNegative(size) * fallback);
  unifyShapes(node, Indices(shape).take_back(inner.size()), inner,
              "the last dimensions of its shape and of its values");
  requireAddressable(node, shape);

  return map(shape, [&](Indices i) {
    Index item = i[0];
    Expr exists = boolean(true);
    for (auto [rows, column] : llvm::zip_first(levels, i.drop_front())) {
      exists = exists & inBounds(item, rows.count());
      Index end = Index::of(rows.splits.readIf(exists, item + 1, 0));
      item = Index::of(rows.splits.readIf(exists, item, 0)) + column;
      exists = exists & (item < end);
    }
    Indices within = i.take_back(inner.size());
    Expr value = values.readIf(exists, joined(item, within), 0);
    return select(exists, value, readBroadcast(filler, inner, within));
  });
}

static const OpFamily raggedOps([](OpTable &ops) {
  ops.add("RaggedRange", raggedRange);
  ops.add("RaggedGather", raggedGather).needsRank(0, 1).movesData();
  ops.add("RaggedTensorToSparse", raggedToSparse).needsRank(0, 1).movesData();
  ops.add("RaggedTensorToTensor", raggedToDense).movesData();
});
