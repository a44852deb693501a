// Rotating the elements along axes.

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// An axis may be listed more than once.
static Results roll(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  SmallVector<int64_t> axes = node.integers(2);
  Shape shifts(x.rank(), 0);
  for (auto [listed, shift] : llvm::zip_equal(axes, countedIndices(node, 1, std::ssize(axes)))) {
    int64_t axis = node.axis(listed, x.rank());
    shifts[axis] += shift % x.dim(axis);
  }
  return map(x.shape(), [&](Indices i) {
    Shape source;
    for (auto [index, shift, size] : llvm::zip_equal(i, shifts, x.shape()))
      source.push_back((index - shift) % size);
    return x(source);
  });
}

static const OpFamily rollOps([](OpTable &ops) { ops.add("Roll", roll).keepsRank().movesData(); });
