// Ops that write where another tensor says. Where places repeat, the updates are made in order.

#include "compiler/algorithms/Scatter.h"
#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"

using namespace mlir;
using namespace tfaot;

using Merge = Expr (*)(Expr old, Expr fresh);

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

/// Row numbers wrap around, so none is out of range.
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

/// Only for a resource does TensorFlow refuse to divide floats by 0.
static Expr divideByNonzero(const Node &node, const Expr &old, const Expr &fresh) {
  node.require(fresh != 0, "an update is 0");
  return checkedQuotient(node, old, fresh);
}

static Results scatterNdAdd(const Node &node) {
  return scatterNd(node, typedInput(node, 0, Takes::Numbers), 1, operator+);
}

static const OpFamily scatterOps([](OpTable &ops) {
  Merge overwrite = [](Expr, Expr fresh) { return fresh; };
  auto addForRows = [&](StringRef how, Takes takes, Arithmetic arithmetic, const RowMerge &merge) {
    addUpdate(ops, "Scatter" + how, "ResourceScatter" + how, arithmetic,
              [=](const Node &node) { scatterRows(node, takes, merge); });
  };
  auto addForAll = [&](StringRef how, Takes takes, Arithmetic arithmetic, Merge merge) {
    auto scatter = [=](const Node &node) {
      return scatterNd(node, typedInput(node, 0, takes), 1, merge);
    };
    ops.add(("TensorScatter" + how).str(), scatter).does(arithmetic);
    addUpdate(ops, "ScatterNd" + how, "ResourceScatterNd" + how, arithmetic,
              [=](const Node &node) { writeVariable(node, 0, scatter(node)); });
    addForRows(how, takes, arithmetic,
               [=](const Node &, Expr old, Expr fresh) { return merge(old, fresh); });
  };
  addForAll("Update", Takes::Anything, Arithmetic::None, overwrite);
  addForAll("Add", Takes::Numbers, Arithmetic::Linear, operator+);
  addForAll("Sub", Takes::Numbers, Arithmetic::Linear, operator-);
  addForAll("Min", Takes::Numbers, Arithmetic::General, orderedMin);
  addForAll("Max", Takes::Numbers, Arithmetic::General, orderedMax);
  addForRows("Mul", Takes::Numbers, Arithmetic::General,
             [](const Node &, Expr old, Expr fresh) { return old * fresh; });
  addUpdate(ops, "ScatterDiv", "", Arithmetic::General,
            [](const Node &node) { scatterRows(node, Takes::Numbers, checkedQuotient); });
  addUpdate(ops, "", "ResourceScatterDiv", Arithmetic::General,
            [](const Node &node) { scatterRows(node, Takes::Numbers, divideByNonzero); });

  ops.add("ScatterNdNonAliasingAdd", scatterNdAdd).linear();
  ops.add("ScatterNd", scatterIntoZeros).linear();
  auto addRowUpdate = [&](StringRef kind, Takes takes, Merge merge) -> OpEntry & {
    return ops.add(kind, [=](const Node &node) { return updateRows(node, takes, merge); })
        .needsRank(1, 1);
  };
  addRowUpdate("InplaceUpdate", Takes::Anything, overwrite).movesData();
  addRowUpdate("InplaceAdd", Takes::Numbers, operator+).linear();
  addRowUpdate("InplaceSub", Takes::Numbers, operator-).linear();
});
