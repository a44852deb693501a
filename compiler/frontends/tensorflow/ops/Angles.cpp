#include "compiler/frontends/tensorflow/ops/Angles.h"

#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "dialects/expr/Floats.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using std::numbers::pi;

/// For slopes from 0 to 1. Turning the steeper ones back by pi/4 leaves at most tan(pi/8), where
/// so many terms of Gregory's series reach the last bit.
static Expr angleOfSlope(const Expr &slope) {
  SmallVector<double> series(elementary::Format(slope).isSingle ? 9 : 20);
  for (auto [k, coefficient] : llvm::enumerate(series))
    coefficient = (k % 2 ? -1 : 1) / static_cast<double>(2 * k + 1);
  Expr isSteep = slope > std::numbers::sqrt2 - 1;
  Expr t = select(isSteep, (slope - 1) / (slope + 1), slope);
  Expr angle = t * elementary::polynomial(t * t, series);
  return select(isSteep, angle + pi / 4, angle);
}

Expr tfaot::arcTangent2(Expr y, Expr x) {
  Expr lesser = min(abs(x), abs(y));
  Expr greater = max(abs(x), abs(y));
  Expr angle = angleOfSlope(select(lesser == 0, 0, select(lesser == greater, 1, lesser / greater)));
  angle = select(abs(y) > abs(x), pi / 2 - angle, angle);
  return elementary::copySign(select(elementary::bitsOf(x) < 0, pi - angle, angle), y);
}

/// The other leg of a right triangle whose hypotenuse is 1.
static Expr otherLeg(const Expr &x) { return apply<math::SqrtOp>((1 - x) * (1 + x)); }

static const OpFamily angleOps([](OpTable &ops) {
  using enum Takes;
  addUnary(ops, "Asin", Floats, [](const Expr &x) { return arcTangent2(x, otherLeg(x)); });
  addUnary(ops, "Acos", Floats, [](const Expr &x) { return arcTangent2(otherLeg(x), x); });
  addUnary(ops, "Atan", Floats, [](const Expr &x) { return arcTangent2(x, Expr(1).like(x)); });
  addBinary(ops, "Atan2", Floats, arcTangent2);
});
