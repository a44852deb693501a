// Cutting a tensor into parts along an axis.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Those of `count` outputs that are used.
static Results makeParts(const Node &node, int64_t count, function_ref<Tensor(int64_t)> part) {
  Results parts;
  for (int64_t number = 0; number < count && parts.size() < node.usedOutputCount(); ++number)
    parts.emplace_back(part(number));
  return parts;
}

static Results splitEvenly(const Node &node) {
  const Tensor &x = node.input(1);
  int64_t axis = node.axis(node.integer(0), x.rank());
  int64_t count = node.intAttr("num_split");
  node.require(boolean(count > 0) & (x.dim(axis) % count == 0),
               "cannot split size {0} into {1} equal parts", {x.dim(axis), count});
  Index size = x.dim(axis) / count;
  return makeParts(node, count, [&](int64_t part) { return sliced(x, axis, part * size, size); });
}

static Results splitBySizes(const Node &node) {
  const Tensor &x = node.input(0);
  int64_t axis = node.axis(node.integer(2), x.rank());
  Shape sizes = countedIndices(node, 1, node.intAttr("num_split"));
  Index rest = x.dim(axis);
  Index wildcards = 0;
  for (const Index &size : sizes) {
    node.require(size <= rest, "takes {0} elements where {1} are left", {size, rest});
    rest = rest - max(size, 0);
    wildcards += oneIfNegative(size);
  }
  node.require(wildcards <= 1, "only one size may be -1, and {0} are", wildcards);

  Shape begins{0};
  for (Index &size : sizes) {
    size = sizeOrRest(node, size, rest);
    begins.push_back(begins.back() + size);
  }
  node.unify(begins.back(), x.dim(axis), "the sum of the parts and the size of the axis");
  return makeParts(node, std::ssize(sizes),
                   [&](int64_t part) { return sliced(x, axis, begins[part], sizes[part]); });
}

static Results unpack(const Node &node) {
  const Tensor &x = node.input(0);
  int64_t axis = node.axis(node.intAttr("axis"), x.rank());
  int64_t count = node.intAttr("num");
  node.unify(x.dim(axis), count, "the size of the axis and the number of outputs");
  return makeParts(node, count, [&](int64_t part) {
    return map(removed(x.shape(), axis), [&](Indices i) { return x(inserted(i, axis, part)); });
  });
}

static const OpFamily splitOps([](OpTable &ops) {
  ops.add("Split", splitEvenly).movesData();
  ops.add("SplitV", splitBySizes).movesData();
  ops.add("Unpack", unpack).movesData();
});
