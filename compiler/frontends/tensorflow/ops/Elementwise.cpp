#include "compiler/frontends/tensorflow/ops/Elementwise.h"

#include "compiler/frontends/tensorflow/ops/Axes.h"

using namespace mlir;
using namespace tfaot;

Expr tfaot::broadcastsTo(const Index &part, const Index &size) {
  return (part == size) | (part == 1);
}

Index tfaot::broadcastSizes(const Node &node, const Index &a, const Index &b) {
  node.require(broadcastsTo(a, b) | (b == 1), "sizes {0} and {1} cannot be broadcast together",
               {a, b});
  return asExtent(broadcast(a, b));
}

Shape tfaot::broadcastShapes(const Node &node, Indices a, Indices b) {
  size_t rank = std::max(a.size(), b.size());
  auto widened = [&](Indices shape) { return joined(Shape(rank - shape.size(), 1), shape); };
  Shape shape;
  for (auto [left, right] : llvm::zip_equal(widened(a), widened(b)))
    shape.push_back(broadcastSizes(node, left, right));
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

Tensor tfaot::mapUnary(const Tensor &x, function_ref<Expr(Expr)> formula) {
  return map(x.shape(), [&](Indices i) { return formula(x(i)); });
}

Tensor tfaot::mapBinary(const Node &node, Takes takes, function_ref<Expr(Expr, Expr)> formula) {
  const Tensor &a = typedInput(node, 0, takes);
  const Tensor &b = node.input(1);
  node.requireSameType(a, b);
  Shape shape = broadcastShapes(node, a.shape(), b.shape());
  return map(shape, [&](Indices i) {
    Expr left = readBroadcast(a, shape, i);
    return formula(left, readBroadcast(b, shape, i));
  });
}

void tfaot::addUnary(OpTable &ops, StringRef kind, Takes takes, Expr (*formula)(const Expr &)) {
  auto lower = [=](const Node &node) { return mapUnary(typedInput(node, 0, takes), formula); };
  ops.add(kind, lower).keepsRank();
}

void tfaot::addBinary(OpTable &ops, StringRef kind, Takes takes, Expr (*formula)(Expr, Expr)) {
  ops.add(kind, [=](const Node &node) { return mapBinary(node, takes, formula); }).keepsRank();
}

Expr tfaot::isNan(const Expr &x) {
  return x.isFloat() ? x != x : boolean(false); // NOLINT(misc-redundant-expression)
}

Expr tfaot::isFinite(const Expr &x) { return abs(x) < highest(x.elementType()); }

Expr tfaot::roundHalfUp(const Expr &x) {
  return apply<math::FloorOp>(x * 2) - apply<math::FloorOp>(x);
}
