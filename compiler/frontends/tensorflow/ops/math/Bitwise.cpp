// Ops on the bits of numbers.

#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

/// As in TensorFlow, a shift is by at least nothing and at most all but one bit.
static Expr shiftCount(const Expr &count) {
  return clamp(count, 0, count.type().getIntOrFloatBitWidth() - 1);
}

static const OpFamily bitwiseOps([](OpTable &ops) {
  using enum Takes;
  addBinary(ops, "BitwiseAnd", Integers, operator&);
  addBinary(ops, "BitwiseOr", Integers, operator|);
  addBinary(ops, "BitwiseXor", Integers, operator^);
  addUnary(ops, "Invert", Integers, [](const Expr &x) { return x ^ -1; });
  addBinary(ops, "LeftShift", Integers, [](Expr a, Expr b) { return a << shiftCount(b); });
  addBinary(ops, "RightShift", Integers, [](Expr a, Expr b) { return a >> shiftCount(b); });
});
