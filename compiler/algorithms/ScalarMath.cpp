#include "compiler/algorithms/ScalarMath.h"

#include "dialects/expr/Floats.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using std::numbers::pi;

Tensor tfaot::mapUnary(const Tensor &x, function_ref<Expr(Expr)> formula) {
  return map(x.shape(), [&](Indices i) { return formula(x(i)); });
}

Expr tfaot::isNan(const Expr &x) {
  return x.isFloat() ? x != x : boolean(false); // NOLINT(misc-redundant-expression)
}

Expr tfaot::isFinite(const Expr &x) { return abs(x) < highest(x.elementType()); }

Expr tfaot::roundHalfUp(const Expr &x) {
  return apply<math::FloorOp>(x * 2) - apply<math::FloorOp>(x);
}

Expr tfaot::signum(const Expr &x) { return select(x > 0, 1, select(x < 0, -1, x)); }

Expr tfaot::orderedMax(Expr a, Expr b) { return select(b > a, b, a); }
Expr tfaot::orderedMin(Expr a, Expr b) { return select(b < a, b, a); }

Expr tfaot::sigmoid(const Expr &x) { return 1 / (1 + apply<math::ExpOp>(-x)); }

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
