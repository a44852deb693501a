#include "compiler/algorithms/Broadcast.h"

#include "compiler/algorithms/Axes.h"

using namespace mlir;
using namespace tfaot;

Expr tfaot::broadcastsTo(const Index &part, const Index &size) {
  return (part == size) | (part == 1);
}

Index tfaot::broadcastSizes(const Checker &checker, const Index &a, const Index &b) {
  checker.require(broadcastsTo(a, b) | (b == 1), "sizes {0} and {1} cannot be broadcast together",
                  {a, b});
  return asExtent(broadcast(a, b));
}

Shape tfaot::broadcastShapes(const Checker &checker, Indices a, Indices b) {
  size_t rank = std::max(a.size(), b.size());
  auto widened = [&](Indices shape) { return joined(Shape(rank - shape.size(), 1), shape); };
  Shape shape;
  for (auto [left, right] : llvm::zip_equal(widened(a), widened(b)))
    shape.push_back(broadcastSizes(checker, left, right));
  return shape;
}

Index tfaot::broadcastIndex(const Index &part, const Index &size, const Index &index) {
  return part.is(size) ? index : index * oneIfPositive(part - 1);
}

Shape tfaot::broadcastIndices(Indices part, Indices shape, Indices indices) {
  Shape source;
  for (auto [own, size, index] :
       llvm::zip_equal(part, shape.take_back(part.size()), indices.take_back(part.size())))
    source.push_back(broadcastIndex(own, size, index));
  return source;
}

Expr tfaot::readBroadcast(const Tensor &x, Indices shape, Indices indices) {
  return x(broadcastIndices(x.shape(), shape, indices));
}
