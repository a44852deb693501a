// Broadcasting, and lowerings made from the formula of one element.

#pragma once

#include "compiler/frontends/tensorflow/ops/Operands.h"
#include "compiler/lowering/OpTable.h"

namespace tfaot {

/// Whether `part` can be stretched to `size`.
Expr broadcastsTo(const Index &part, const Index &size);
/// Requires that two sizes, or shapes, are compatible, and returns what they broadcast to.
Index broadcastSizes(const Node &node, const Index &a, const Index &b);
Shape broadcastShapes(const Node &node, Indices a, Indices b);

/// Where `index` falls in an axis of size `part` that was stretched to `size`.
Index broadcastIndex(const Index &part, const Index &size, const Index &index);
Shape broadcastIndices(Indices part, Indices shape, Indices indices);
Expr readBroadcast(const Tensor &x, Indices shape, Indices indices);

Tensor mapUnary(const Tensor &x, llvm::function_ref<Expr(Expr)> formula);
/// Applies `formula` to the node's first two inputs, broadcast together.
Tensor mapBinary(const Node &node, Takes takes, llvm::function_ref<Expr(Expr, Expr)> formula);

void addUnary(OpTable &ops, llvm::StringRef kind, Takes takes, Expr (*formula)(const Expr &));
void addBinary(OpTable &ops, llvm::StringRef kind, Takes takes, Expr (*formula)(Expr, Expr));

/// -1, 0 or 1. NaN stays NaN.
Expr signum(const Expr &x);
/// Integers round toward zero, and a divisor of 0 is an error of the node.
Expr checkedQuotient(const Node &node, const Expr &a, const Expr &b);
Expr isNan(const Expr &x);
Expr isFinite(const Expr &x);
/// The nearest whole number, without the error of adding 0.5.
Expr roundHalfUp(const Expr &x);

} // namespace tfaot
