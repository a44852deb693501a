// Repeating a tensor along its axes.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results tile(const Node &node) {
  const Tensor &x = node.input(0);
  Shape shape = sizesInput(node, 1);
  node.unify(shape.size(), x.rank(), "the number of multiples and the rank of its input");
  requireAddressable(node, joined(shape, x.shape()));
  for (auto [size, period] : llvm::zip_equal(shape, x.shape()))
    size = size * period;
  return map(shape, [&](Indices i) {
    Shape source;
    for (auto [index, period] : llvm::zip_equal(i, x.shape()))
      source.push_back(index % period);
    return x(source);
  });
}

static const OpFamily tileOps([](OpTable &ops) { ops.add("Tile", tile).movesData(); });
