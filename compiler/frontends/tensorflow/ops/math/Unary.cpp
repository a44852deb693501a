// Functions of one element.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

static Expr roundToEven(const Expr &x) { return x.isFloat() ? apply<math::RoundEvenOp>(x) : x; }
static Expr isInfinite(const Expr &x) { return abs(x) == highest(x.elementType()); }

static Results checkNumerics(const Node &node) {
  return mapUnary(typedInput(node, 0, Takes::Floats), [&](Expr x) {
    node.require(isFinite(x), "its input holds NaN or infinity");
    return x;
  });
}

static const OpFamily unaryOps([](OpTable &ops) {
  using enum Takes;
  addUnary(ops, "Neg", Numbers, [](const Expr &x) { return -x; }).linear();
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
});
