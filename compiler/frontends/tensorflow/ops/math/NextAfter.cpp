// The next float in a direction.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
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

static const OpFamily nextAfterOps([](OpTable &ops) {
  addBinary(ops, "NextAfter", Takes::Floats, nextAfter);
});
