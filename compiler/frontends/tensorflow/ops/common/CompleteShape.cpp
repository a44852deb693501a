#include "compiler/frontends/tensorflow/ops/common/CompleteShape.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"

using namespace mlir;
using namespace tfaot;

/// What -1 stands for, beside the `given` sizes.
static Index inferredSize(Indices old, Indices given) {
  Index count = product(old);
  Index divisor = product(given);
  bool cancels = !divisor.constant() && !count.constant() && (count % divisor).is(0);
  if (cancels || (divisor > 0).isTrue())
    return count / divisor;
  // If a given size is 0, TensorFlow leaves the zeros out of both shapes.
  auto productFrom = [](Indices sizes, const Index &minimum) {
    return product(llvm::map_to_vector<4>(sizes, [&](auto &size) { return max(size, minimum); }));
  };
  return productFrom(old, 1 - oneIfPositive(divisor)) / productFrom(given, 1);
}

Shape tfaot::completedShape(const Node &node, Indices old, Indices asked) {
  Shape given;
  Index wildcards = 0;
  for (const Index &size : asked) {
    node.require(size >= -1, "cannot make a dimension of size {0}", size);
    wildcards += oneIfNegative(size);
    given.push_back(asExtent(max(size, 0) + oneIfNegative(size)));
  }
  node.require(wildcards <= 1, "only one size may be -1, and {0} are", wildcards);
  requireAddressable(node, given);
  Index inferred = asExtent(inferredSize(old, given));
  Shape shape = llvm::map_to_vector<4>(asked, [&](const Index &size) {
    return asExtent(max(size, 0) + oneIfNegative(size) * inferred);
  });
  node.unify(product(old), product(shape), "the numbers of elements before and after");
  return shape;
}
