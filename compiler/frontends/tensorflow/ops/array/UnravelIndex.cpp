// From row-major positions to coordinates.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results unravelIndex(const Node &node) {
  const Tensor &positions = typedInput(node, 0, Takes::Integers);
  if (positions.rank() > 1)
    node.refuse("its indices must have rank 0 or 1");
  Shape shape = sizesInput(node, 1);
  requireAddressable(node, shape);
  node.require(product(shape) > 0, "its dims hold a 0");
  Exprs sizes = wideSizes(shape);
  Expr end = convert(product(shape), DType::Int64);
  Tensor points =
      mapTuples(positions.shape(), std::ssize(shape), positions.dtype(), [&](Indices i) {
        Expr position = convert(positions(i), DType::Int64);
        node.require((position >= 0) & (position < end), "an index is out of range for its dims");
        return unravelled(position, sizes);
      });
  return positions.rank() == 0 ? points : transposed(points, {1, 0});
}

static const OpFamily unravelIndexOps([](OpTable &ops) {
  ops.add("UnravelIndex", unravelIndex).needsRank(1, 1);
});
