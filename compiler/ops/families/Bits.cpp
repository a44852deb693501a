// Ops on the bits of numbers.

#include "compiler/ops/families/Elementwise.h"

using namespace mlir;
using namespace tfaot;

/// As in TensorFlow, a shift is by at least nothing and at most all but one bit.
static Expr shiftCount(const Expr &count) {
  return clamp(count, 0, count.type().getIntOrFloatBitWidth() - 1);
}

static Results reinterpretBits(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Numbers);
  DType dtype = node.typeAttr("type");
  Type element = storageType(dtype, builder().getContext());
  if (dtype == DType::Bool ||
      element.getIntOrFloatBitWidth() != getElementTypeOrSelf(x.value()).getIntOrFloatBitWidth())
    node.refuse(
        llvm::formatv("casts {0} to {1}; supported are numbers of one width", x.dtype(), dtype));
  return mapUnary(x, [&](Expr a) { return a.bitsAs(element, isUnsigned(dtype)); });
}

static const OpFamily bitOps([](OpTable &ops) {
  using enum Takes;
  addBinary(ops, "BitwiseAnd", Integers, operator&);
  addBinary(ops, "BitwiseOr", Integers, operator|);
  addBinary(ops, "BitwiseXor", Integers, operator^);
  addUnary(ops, "Invert", Integers, [](const Expr &x) { return x ^ -1; });
  addBinary(ops, "LeftShift", Integers, [](Expr a, Expr b) { return a << shiftCount(b); });
  addBinary(ops, "RightShift", Integers, [](Expr a, Expr b) { return a >> shiftCount(b); });
  ops.add("Bitcast", reinterpretBits).keepsRank();
});
