// Ops that give a tensor's elements another shape.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/CompleteShape.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results lowerReshape(const Node &node) {
  const Tensor &x = node.input(0);
  return reshape(x, completedShape(node, x.shape(), node.indices(1)));
}

static Results squeeze(const Node &node) {
  const Tensor &x = node.input(0);
  auto axes = llvm::map_to_vector(node.intsAttr("squeeze_dims"),
                                  [&](int64_t axis) { return node.axis(axis, x.rank()); });
  if (axes.empty() && !constantsOf(x.shape()))
    node.refuse("names no axes, so the rank of its result depends on the dynamic dimensions of " +
                describe(x.shape()) + "; give the model's inputs fixed shapes with --input");
  Shape shape;
  for (auto [axis, size] : llvm::enumerate(x.shape())) {
    if (llvm::is_contained(axes, static_cast<int64_t>(axis)))
      node.require(size == 1, "cannot squeeze axis " + Twine(axis) + ", whose size is {0}", size);
    else if (!axes.empty() || !size.is(1))
      shape.push_back(size);
  }
  return reshape(x, shape);
}

static Results expandDims(const Node &node) {
  const Tensor &x = node.input(0);
  return reshape(x, inserted(x.shape(), node.axis(node.integer(1), x.rank() + 1), 1));
}

static Results ensureShape(const Node &node) {
  const Tensor &x = node.input(0);
  auto promised = dyn_cast_if_present<DenseI64ArrayAttr>(node.attr("shape"));
  if (!promised)
    return x;
  Shape shape(node.input(0, promised.size()).shape());
  for (auto [size, fixed] : llvm::zip_equal(shape, promised.asArrayRef()))
    if (fixed >= 0)
      size = node.unify(size, fixed, "a dimension and the one that it must have");
  return reshape(x, shape);
}

static const OpFamily reshapeOps([](OpTable &ops) {
  ops.add("Reshape", lowerReshape).movesData();
  ops.add("Squeeze", squeeze).movesData();
  ops.add("ExpandDims", expandDims).movesData();
  ops.add("EnsureShape", ensureShape).keepsRank().needsRankOf("shape").movesData();
});
