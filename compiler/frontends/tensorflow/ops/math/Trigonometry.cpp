// Trigonometric and hyperbolic functions, and their inverses.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;

/// Above this, 1 + x^2 rounds to x^2 even in float64. Below it, x^2 is finite even in float32.
constexpr double kLargeArgument = 0x1p28;

static Expr tangent(const Expr &x) { return apply<math::SinOp>(x) / apply<math::CosOp>(x); }

/// The root of exp(x) is finite wherever the result is.
static Expr hyperbolicCosine(const Expr &x) {
  Expr root = apply<math::ExpOp>(abs(x) / 2);
  return root / 2 * root + 0.5 / (root * root);
}

/// A difference of exponentials would cancel near 0.
static Expr hyperbolicSine(const Expr &x) { return apply<math::TanhOp>(x) * hyperbolicCosine(x); }

/// log(1 + excess), where that sum tends to 2x.
static Expr logNearTwice(const Expr &x, const Expr &excess) {
  Expr isLarge = x > kLargeArgument;
  Expr logarithm = apply<math::Log1pOp>(select(isLarge, x - 1, excess));
  return select(isLarge, logarithm + std::numbers::ln2, logarithm);
}

static Expr inverseSinh(const Expr &x) {
  return signum(x) * logNearTwice(abs(x), abs(x) + x * x / (1 + apply<math::SqrtOp>(1 + x * x)));
}

static Expr inverseCosh(const Expr &x) {
  return logNearTwice(x, x - 1 + apply<math::SqrtOp>(x - 1) * apply<math::SqrtOp>(x + 1));
}

static Expr inverseTanh(const Expr &x) {
  return signum(x) * apply<math::Log1pOp>(2 * abs(x) / (1 - abs(x))) / 2;
}

/// The other leg of a right triangle whose hypotenuse is 1.
static Expr otherLeg(const Expr &x) { return apply<math::SqrtOp>((1 - x) * (1 + x)); }

static const OpFamily trigonometryOps([](OpTable &ops) {
  using enum Takes;
  addUnary(ops, "Sin", Floats, apply<math::SinOp>);
  addUnary(ops, "Cos", Floats, apply<math::CosOp>);
  addUnary(ops, "Tan", Floats, tangent);
  addUnary(ops, "Sinh", Floats, hyperbolicSine);
  addUnary(ops, "Cosh", Floats, hyperbolicCosine);
  addUnary(ops, "Tanh", Floats, apply<math::TanhOp>);
  addUnary(ops, "Asinh", Floats, inverseSinh);
  addUnary(ops, "Acosh", Floats, inverseCosh);
  addUnary(ops, "Atanh", Floats, inverseTanh);
  addUnary(ops, "Asin", Floats, [](const Expr &x) { return arcTangent2(x, otherLeg(x)); });
  addUnary(ops, "Acos", Floats, [](const Expr &x) { return arcTangent2(otherLeg(x), x); });
  addUnary(ops, "Atan", Floats, [](const Expr &x) { return arcTangent2(x, Expr(1).like(x)); });
  addBinary(ops, "Atan2", Floats, arcTangent2);
});
