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
  // With an axis for the repetitions, no index has to be divided.
  Shape split;
  for (auto [size, period] : llvm::zip_equal(shape, x.shape())) {
    split.append({size, period});
    size = size * period;
  }
  Tensor repeated = map(split, [&](Indices i) {
    return x(llvm::map_to_vector<4>(llvm::seq(x.rank()),
                                    [&](int64_t axis) { return i[(2 * axis) + 1]; }));
  });
  return reshape(repeated, shape);
}

static const OpFamily tileOps([](OpTable &ops) { ops.add("Tile", tile).movesData(); });
