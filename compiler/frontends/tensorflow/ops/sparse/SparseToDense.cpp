// From the entries of a sparse tensor to a dense one.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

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
    if (node.boolAttr("validate_indices")) {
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

static const OpFamily sparseToDenseOps([](OpTable &ops) {
  ops.add("SparseToDense", sparseToDense).needsRank(3, 0).movesData();
});
