// Ops about floats that lie close together.

#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// In integers, so that denormals survive.
static Expr nextAfter(Expr from, Expr toward) {
  auto rankOf = [](const Expr &x) {
    Expr bits = elementary::bitsOf(x);
    return select(bits < 0, lowest(bits.elementType()) - bits, bits);
  };
  Expr start = rankOf(from);
  Expr end = rankOf(toward);
  Expr next = select(start < end, start + 1, start - 1);
  Expr signBit = select(start == 0, end, start) & lowest(start.elementType());
  Expr moved = (abs(next) | signBit).bitsAs(from.elementType());
  return select(isNan(from), from, select(isNan(toward) | (start == end), toward, moved));
}

static Results approximateEqual(const Node &node) {
  unifyShapes(node, node.input(0).shape(), node.input(1).shape(), "the dimensions of its inputs");
  double tolerance = node.floatAttr("tolerance", 1e-5F);
  return mapBinary(node, Takes::Floats, [&](Expr a, Expr b) { return abs(a - b) <= tolerance; });
}

static const OpFamily neighborOps([](OpTable &ops) {
  addBinary(ops, "NextAfter", Takes::Floats, nextAfter);
  ops.add("ApproximateEqual", approximateEqual).keepsRank();
});
