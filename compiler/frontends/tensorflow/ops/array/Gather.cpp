// Ops that read where another tensor says.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Reads `x` at `chosen`, which comes from data and so is checked, between two safe parts.
static Expr readChecked(const Node &node, const Tensor &x, Indices outer, Indices chosen,
                        Indices inner) {
  Expr isInside = inBounds(chosen, x.shape().slice(outer.size(), chosen.size()));
  node.require(isInside, "an index is out of range for the shape " + describe(x.shape()));
  return x.readIf(isInside, joined(outer, chosen, inner), 0);
}

static Tensor gatherAlong(const Node &node, int64_t axis, int64_t batchRank) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  const Tensor &indices = typedInput(node, 1, Takes::Integers);
  unifyShapes(node, x.shape().take_front(batchRank), indices.shape().take_front(batchRank),
              "the batch dimensions");
  Indices picks = indices.shape().drop_front(batchRank);
  Shape shape = joined(x.shape().take_front(axis), picks, x.shape().drop_front(axis + 1));
  return map(shape, [&](Indices i) {
    Index chosen = Index::of(indices(joined(i.take_front(batchRank), i.slice(axis, picks.size()))));
    return readChecked(node, x, i.take_front(axis), chosen, i.drop_front(axis + picks.size()));
  });
}

namespace {
enum class GatherAxis : uint8_t { FromInput, AfterBatch };
} // namespace

static Results gatherWithBatch(const Node &node, GatherAxis which) {
  int64_t given = node.intAttr("batch_dims");
  int64_t batchRank = given < 0 ? given + node.input(1).rank() : given;
  int64_t axis =
      node.axis(which == GatherAxis::FromInput ? node.integer(2) : batchRank, node.input(0).rank());
  if (batchRank < 0 || batchRank > std::min(axis, node.input(1).rank()))
    node.refuse(llvm::formatv("has batch_dims={0}, which must be within the rank of its indices "
                              "and at most its axis, {1}",
                              given, axis));
  return gatherAlong(node, axis, batchRank);
}

static Results gatherNd(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  const Tensor &indices = inputOfRankAtLeast(node, 1, 1, Takes::Integers);
  std::optional<int64_t> depth = indices.dim(-1).constant();
  if (!depth || *depth > x.rank())
    node.refuse("its indices have shape " + describe(indices.shape()) +
                "; the last dimension must be fixed, and at most " + Twine(x.rank()));
  Indices picks = indices.shape().drop_back();
  return map(joined(picks, x.shape().drop_front(*depth)), [&](Indices i) {
    Shape chosen;
    for (int64_t axis = 0; axis < *depth; ++axis)
      chosen.push_back(Index::of(indices(joined(i.take_front(picks.size()), Index(axis)))));
    return readChecked(node, x, {}, chosen, i.drop_front(picks.size()));
  });
}

static const OpFamily gatherOps([](OpTable &ops) {
  ops.add("Gather", [](const Node &node) { return gatherAlong(node, 0, 0); }).movesData();
  ops.add("GatherV2", gatherWithBatch, GatherAxis::FromInput).movesData();
  ops.add("ResourceGather", gatherWithBatch, GatherAxis::AfterBatch).movesData();
  ops.add("GatherNd", gatherNd).movesData();
  ops.add("ResourceGatherNd", gatherNd).movesData();
});
