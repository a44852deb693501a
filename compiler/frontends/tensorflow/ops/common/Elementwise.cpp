#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"

#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/ScalarMath.h"

using namespace mlir;
using namespace tfaot;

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

OpEntry &tfaot::addUnary(OpTable &ops, StringRef kind, Takes takes, Expr (*formula)(const Expr &)) {
  auto lower = [=](const Node &node) { return mapUnary(typedInput(node, 0, takes), formula); };
  OpEntry &entry = ops.add(kind, lower);
  entry.isUnary = true;
  return entry.keepsRank();
}

OpEntry &tfaot::addBinary(OpTable &ops, StringRef kind, Takes takes, Expr (*formula)(Expr, Expr)) {
  return ops.add(kind, [=](const Node &node) { return mapBinary(node, takes, formula); })
      .keepsRank();
}

Expr tfaot::safeDivisor(const Node &node, const Expr &b) {
  node.require(b != 0, "integer division by zero");
  return select(b.isUnsigned() ? b == 0 : (b == 0) | (b == -1), 1, b);
}

Expr tfaot::checkedQuotient(const Node &node, const Expr &a, const Expr &b) {
  if (a.isFloat())
    return a / b;
  Expr result = a / safeDivisor(node, b);
  return b.isUnsigned() ? result : select(b == -1, -a, result);
}
