// Ops that write where another tensor says. Where places repeat, the updates are made in order.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/Extremes.h"
#include "compiler/frontends/tensorflow/ops/Positions.h"
#include "compiler/frontends/tensorflow/ops/Variables.h"

using namespace mlir;
using namespace tfaot;

using Merge = Expr (*)(Expr old, Expr fresh);

/// The place that lies along the last axis of `indices`.
static Shape placeAt(const Tensor &indices, Indices pick, int64_t depth) {
  Shape place;
  for (int64_t axis = 0; axis < depth; ++axis)
    place.push_back(Index::of(indices(joined(pick, Index(axis)))));
  return place;
}

static void requireInside(const Node &node, Indices place, const Tensor &dest) {
  node.require(inBounds(place, dest.shape().take_front(place.size())),
               "an index is out of range for the shape " + describe(dest.shape()));
}

/// The indices are input `first`, and the updates the next.
static Tensor scatterNd(const Node &node, const Tensor &dest, size_t first, Merge merge) {
  const Tensor &indices = inputOfRankAtLeast(node, first, 2, Takes::Integers);
  Indices picks = indices.shape().drop_back();
  const Tensor &updates = inputOfRankAtLeast(node, first + 1, std::ssize(picks));
  node.requireSameType(dest, updates);
  int64_t depth = dest.rank() + std::ssize(picks) - updates.rank();
  if (depth < 1)
    node.refuse("its updates, " + describe(updates.shape()) + ", are not slices of " +
                describe(dest.shape()));
  node.unify(indices.dim(-1), depth, "the length of an index and the number of axes it must name");
  unifyShapes(node, updates.shape(), joined(picks, dest.shape().drop_front(depth)),
              "the dimensions of its updates and of the slices that they go to");
  bool isStrict =
      node.choiceAttr("bad_indices_policy", {"DEFAULT", "", "ERROR", "IGNORE"}) != "IGNORE";
  auto placeOf = [&](Indices pick) {
    Shape place = placeAt(indices, pick, depth);
    if (isStrict)
      requireInside(node, place, dest);
    return place;
  };
  return updateSlices(dest, depth, picks, placeOf, [&](const Expr &old, Pick pick) {
    return merge(old, updates(joined(pick.outer, pick.inner)));
  });
}

static Results scatterIntoZeros(const Node &node) {
  Shape shape = sizesInput(node, 2);
  requireAddressable(node, shape);
  DType dtype = node.input(1).dtype();
  Merge either = operator|;
  Merge sum = operator+;
  return scatterNd(node, filled(shape, 0, dtype), 0, dtype == DType::Bool ? either : sum);
}

/// The rows are counted round, so any number names one.
static Results updateRows(const Node &node, Takes takes, Merge merge) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1, takes);
  const Tensor &rows = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  const Tensor &updates = node.input(2);
  node.requireSameType(x, updates);
  unifyShapes(node, updates.shape(), replaced(x.shape(), 0, rows.dim(0)),
              "the dimensions of its updates and of the rows that they go to");
  return updateSlices(
      x, 1, rows.shape(), [&](Indices pick) { return Shape{Index::of(rows(pick)) % x.dim(0)}; },
      [&](const Expr &old, Pick pick) {
        return merge(old, updates(joined(pick.outer, pick.inner)));
      });
}

using RowMerge = std::function<Expr(const Node &, Expr old, Expr fresh)>;

/// Updates rows of a variable. One scalar may stand for all the updates.
static void scatterRows(const Node &node, Takes takes, const RowMerge &merge) {
  Tensor dest = inputOfRankAtLeast(node, 0, 1, takes);
  const Tensor &rows = typedInput(node, 1, Takes::Integers);
  const Tensor &updates = node.input(2);
  node.requireSameType(dest, updates);
  if (updates.rank() > 0)
    unifyShapes(node, updates.shape(), joined(rows.shape(), dest.shape().drop_front()),
                "the dimensions of its updates and of the rows that they go to");
  auto placeOf = [&](Indices pick) {
    Shape place{Index::of(rows(pick))};
    requireInside(node, place, dest);
    return place;
  };
  auto update = [&](const Expr &old, Pick pick) {
    return merge(node, old, updates(updates.rank() > 0 ? joined(pick.outer, pick.inner) : Shape()));
  };
  writeVariable(node, 0, updateSlices(dest, 1, rows.shape(), placeOf, update));
}

static Expr divideRow(const Node &node, const Expr &old, const Expr &fresh) {
  if (node.kind().starts_with("Resource"))
    node.require(fresh != 0, "an update is 0");
  return checkedQuotient(node, old, fresh);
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

static Results sparseToDense(const Node &node) {
  const Tensor &given = typedInput(node, 0, Takes::Integers);
  const Tensor &values = node.input(2);
  if (given.rank() > 2 || values.rank() > 1)
    node.refuse("its indices must have rank 2 or less, and its values rank 1 or less");
  Tensor indices = reshape(given, joined(given.shape(), Shape(2 - given.rank(), 1)));
  Shape shape = sizesInput(node, 1);
  requireAddressable(node, shape);
  int64_t depth = std::ssize(shape);
  node.unify(indices.dim(1), depth, "the length of an index and the rank of its result");
  if (values.rank() == 1)
    node.unify(indices.dim(0), values.dim(0), "the numbers of indices and of values");
  Tensor background = scalarInput(node, 3);
  node.requireSameType(values, background);

  Tensor dense = map(shape, [&](Indices) { return background({}); });
  auto placeOf = [&](Indices pick) {
    Shape place = placeAt(indices, pick, depth);
    requireInside(node, place, dense);
    if (node.boolAttr("validate_indices", true)) {
      Shape previous = placeAt(indices, max(pick[0] - 1, 0), depth);
      node.require((pick[0] == 0) | (linearize(previous, shape) < linearize(place, shape)),
                   "an index is repeated or out of order");
    }
    return place;
  };
  return updateSlices(dense, depth, indices.dim(0), placeOf, [&](const Expr &, Pick pick) {
    return values(pick.outer.take_front(values.rank()));
  });
}

static Results invertPermutation(const Node &node) {
  constexpr int kUnclaimed = -1;
  const Tensor &x = typedInput(node, 0, Takes::Integers, /*rank=*/1);
  auto placeOf = [&](Indices pick) {
    Shape place{Index::of(x(pick))};
    requireInside(node, place, x);
    return place;
  };
  Tensor unclaimed = filled(x.shape(), kUnclaimed, x.dtype());
  return updateSlices(unclaimed, 1, x.shape(), placeOf, [&](const Expr &old, Pick pick) -> Expr {
    node.require(old == kUnclaimed, "an index is repeated");
    return pick.outer[0];
  });
}

static const OpFamily scatterOps([](OpTable &ops) {
  auto addForRows = [&](StringRef how, Takes takes, const RowMerge &merge) {
    addUpdate(ops, "Scatter" + how, "ResourceScatter" + how,
              [=](const Node &node) { scatterRows(node, takes, merge); });
  };
  auto addForAll = [&](StringRef how, Takes takes, Merge merge) {
    auto scatter = [=](const Node &node) {
      return scatterNd(node, typedInput(node, 0, takes), 1, merge);
    };
    ops.add(("TensorScatter" + how).str(), scatter);
    addUpdate(ops, "ScatterNd" + how, "ResourceScatterNd" + how,
              [=](const Node &node) { writeVariable(node, 0, scatter(node)); });
    addForRows(how, takes, [=](const Node &, Expr old, Expr fresh) { return merge(old, fresh); });
  };
  addForAll("Update", Takes::Anything, [](Expr, Expr fresh) { return fresh; });
  addForAll("Add", Takes::Numbers, operator+);
  addForAll("Sub", Takes::Numbers, operator-);
  addForAll("Min", Takes::Numbers, orderedMin);
  addForAll("Max", Takes::Numbers, orderedMax);
  addForRows("Mul", Takes::Numbers, [](const Node &, Expr old, Expr fresh) { return old * fresh; });
  addForRows("Div", Takes::Numbers, divideRow);
  ops.add("ScatterNdNonAliasingAdd", [](const Node &node) {
    return scatterNd(node, typedInput(node, 0, Takes::Numbers), 1, operator+);
  });
  ops.add("ScatterNd", scatterIntoZeros);
  ops.add("DynamicStitch", dynamicStitch);
  ops.add("ParallelDynamicStitch", dynamicStitch);
  ops.add("SparseToDense", sparseToDense).needsRank(3, 0);
  ops.add("InvertPermutation", invertPermutation).needsRank(0, 1);
  auto addRowUpdate = [&](StringRef kind, Takes takes, Merge merge) {
    ops.add(kind, [=](const Node &node) { return updateRows(node, takes, merge); }).needsRank(1, 1);
  };
  addRowUpdate("InplaceUpdate", Takes::Anything, [](Expr, Expr fresh) { return fresh; });
  addRowUpdate("InplaceAdd", Takes::Numbers, operator+);
  addRowUpdate("InplaceSub", Takes::Numbers, operator-);
});
