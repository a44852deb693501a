// A contiguous part of a tensor.

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results slice(const Node &node) {
  const Tensor &x = node.input(0);
  Shape begins = countedIndices(node, 1, x.rank());
  Shape shape = countedIndices(node, 2, x.rank());
  for (auto [begin, size, whole] : llvm::zip_equal(begins, shape, x.shape())) {
    node.require((begin >= 0) & (begin <= whole), "begins at {0} in an axis of size {1}",
                 {begin, whole});
    size = sizeOrRest(node, size, whole - begin);
    node.require(size <= whole - begin, "takes {0} elements where {1} are left",
                 {size, whole - begin});
  }
  return map(shape, [&](Indices i) {
    Shape source;
    for (auto [begin, index] : llvm::zip_equal(begins, i))
      source.push_back(begin + index);
    return x(source);
  });
}

static const OpFamily sliceOps([](OpTable &ops) { ops.add("Slice", slice).movesData(); });
