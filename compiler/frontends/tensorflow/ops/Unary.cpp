// Functions of one element.

#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/ListAccess.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;

Expr tfaot::signum(const Expr &x) { return select(x > 0, 1, select(x < 0, -1, x)); }
static Expr roundToEven(const Expr &x) { return x.isFloat() ? apply<math::RoundEvenOp>(x) : x; }
static Expr isInfinite(const Expr &x) { return abs(x) == highest(x.elementType()); }

/// From here on, 1 is lost beside a square even in float64; below, a float32 square is finite.
constexpr double kDwarfsOne = 0x1p28;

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
  Expr isLarge = x > kDwarfsOne;
  Expr logarithm = apply<math::Log1pOp>(select(isLarge, x - 1, excess));
  return select(isLarge, logarithm + std::numbers::ln2, logarithm);
}

static Expr areaSine(const Expr &x) {
  return signum(x) * logNearTwice(abs(x), abs(x) + x * x / (1 + apply<math::SqrtOp>(1 + x * x)));
}

static Expr areaCosine(const Expr &x) {
  return logNearTwice(x, x - 1 + apply<math::SqrtOp>(x - 1) * apply<math::SqrtOp>(x + 1));
}

static Expr areaTangent(const Expr &x) {
  return signum(x) * apply<math::Log1pOp>(2 * abs(x) / (1 - abs(x))) / 2;
}

static Results checkNumerics(const Node &node) {
  return mapUnary(typedInput(node, 0, Takes::Floats), [&](Expr x) {
    node.require(isFinite(x), "its input holds NaN or infinity");
    return x;
  });
}

static Results filledLike(const Node &node, int element) {
  return filled(node.input(0).shape(), element, node.input(0).dtype());
}

static Results zerosLike(const Node &node) {
  return node.edge(0).list() ? Edge(zeroed(*node.edge(0).list())) : filledLike(node, 0);
}

static const OpFamily unaryOps([](OpTable &ops) {
  using enum Takes;
  addUnary(ops, "Neg", Numbers, [](const Expr &x) { return -x; });
  addUnary(ops, "Abs", Numbers, tfaot::abs);
  addUnary(ops, "Sign", Numbers, signum);
  addUnary(ops, "Square", Numbers, [](const Expr &x) { return x * x; });
  for (StringRef kind : {"Inv", "Reciprocal"})
    addUnary(ops, kind, Floats, [](const Expr &x) { return 1 / x; });
  addUnary(ops, "Sqrt", Floats, apply<math::SqrtOp>);
  addUnary(ops, "Rsqrt", Floats, apply<math::RsqrtOp>);
  addUnary(ops, "Exp", Floats, apply<math::ExpOp>);
  addUnary(ops, "Expm1", Floats, apply<math::ExpM1Op>);
  addUnary(ops, "Log", Floats, apply<math::LogOp>);
  addUnary(ops, "Log1p", Floats, apply<math::Log1pOp>);
  addUnary(ops, "Sin", Floats, apply<math::SinOp>);
  addUnary(ops, "Cos", Floats, apply<math::CosOp>);
  addUnary(ops, "Tanh", Floats, apply<math::TanhOp>);
  addUnary(ops, "Tan", Floats, tangent);
  addUnary(ops, "Sinh", Floats, hyperbolicSine);
  addUnary(ops, "Cosh", Floats, hyperbolicCosine);
  addUnary(ops, "Asinh", Floats, areaSine);
  addUnary(ops, "Acosh", Floats, areaCosine);
  addUnary(ops, "Atanh", Floats, areaTangent);
  addUnary(ops, "Erf", Floats, apply<math::ErfOp>);
  addUnary(ops, "Erfc", Floats, apply<math::ErfcOp>);
  addUnary(ops, "Floor", Floats, apply<math::FloorOp>);
  addUnary(ops, "Ceil", Floats, apply<math::CeilOp>);
  addUnary(ops, "Round", Numbers, roundToEven);
  addUnary(ops, "Rint", Floats, roundToEven);
  addUnary(ops, "IsNan", Floats, isNan);
  addUnary(ops, "IsInf", Floats, isInfinite);
  addUnary(ops, "IsFinite", Floats, isFinite);
  ops.add("CheckNumerics", checkNumerics).keepsRank();
  ops.add("CheckNumericsV2", checkNumerics).keepsRank();
  ops.add("ZerosLike", zerosLike).keepsRank();
  ops.add("OnesLike", [](const Node &node) { return filledLike(node, 1); }).keepsRank();
});
