// Lowerings made from the formula of one element.

#pragma once

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

namespace tfaot {

/// Applies `formula` to the node's first two inputs, broadcast together.
Tensor mapBinary(const Node &node, Takes takes, llvm::function_ref<Expr(Expr, Expr)> formula);

OpEntry &addUnary(OpTable &ops, llvm::StringRef kind, Takes takes, Expr (*formula)(const Expr &));
OpEntry &addBinary(OpTable &ops, llvm::StringRef kind, Takes takes, Expr (*formula)(Expr, Expr));

/// Checks an integer divisor, and replaces those that could trap: 0 and -1.
Expr safeDivisor(const Node &node, const Expr &b);
/// Integers round toward zero, and a divisor of 0 is an error of the node.
Expr checkedQuotient(const Node &node, const Expr &a, const Expr &b);

} // namespace tfaot
