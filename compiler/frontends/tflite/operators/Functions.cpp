// Mathematical functions of one number.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/quantized/Tables.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {

static Results quantizedAbs(const Node &node) {
  auto [from, to] = Requantization(node);
  Multiplier ratio = multiplierOf(node, from.scale / to.scale);
  return mapUnary(node.input(0),
                  [&](const Expr &q) { return to.uncentered(abs(from.centered(q)) * ratio); });
}

static Results quantizedExp(const Node &node) {
  auto [from, to] = Requantization(node);
  return applyByTable(node.input(0), from, to, [](float x) { return std::exp(x); });
}

static Results quantizedLog(const Node &node) {
  auto [from, to] = Requantization(node);
  float least = static_cast<float>(to.lowest() - to.zeroPoint) * to.scale;
  return applyByTable(node.input(0), from, to,
                      [&](float x) { return x > 0 ? std::log(x) : least; });
}

static Results quantizedRsqrt(const Node &node) {
  auto [from, to] = Requantization(node);
  Tensor x = mapUnary(node.input(0), [&](const Expr &q) {
    node.require(from.centered(q) >= 0, "its input must not be negative");
    return q;
  });
  if (from.dtype == DType::Int16)
    return applyByTable(x, from, to,
                        [&](float y) { return y > 0 ? 1 / std::sqrt(y) : INT16_MAX * to.scale; });
  constexpr int kFractionBits = 20;
  Multiplier ratio = multiplierOf(node, 1.0 / (std::sqrt(from.scale) * to.scale));
  return lookUpFormula(x, [&](const Expr &q) {
    Expr steps = from.centered(q);
    Expr root = asInt32(1) * Multiplier::inverseSquareRootOf(steps).timesPowerOfTwo(kFractionBits);
    return select(steps <= 0, to.highest(),
                  to.uncentered(root * ratio.timesPowerOfTwo(-kFractionBits)));
  });
}

static const OpFamily functionOperators([](OpTable &ops) {
  addQuantizable(ops, "tfl.ABS", "Abs", quantizedAbs);
  addQuantizable(ops, "tfl.EXP", "Exp", quantizedExp);
  addQuantizable(ops, "tfl.LOG", "Log", quantizedLog);
  addQuantizable(ops, "tfl.RSQRT", "Rsqrt", quantizedRsqrt);
  for (auto [name, kind] : std::initializer_list<std::pair<StringRef, StringRef>>{
           {"tfl.BUCKETIZE", "Bucketize"},
           {"tfl.CEIL", "Ceil"},
           {"tfl.COMPLEX_ABS", "ComplexAbs"},
           {"tfl.COS", "Cos"},
           {"tfl.FLOOR", "Floor"},
           {"tfl.IMAG", "Imag"},
           {"tfl.LOGICAL_NOT", "LogicalNot"},
           {"tfl.NEG", "Neg"},
           {"tfl.REAL", "Real"},
           {"tfl.ROUND", "Round"},
           {"tfl.SIGN", "Sign"},
           {"tfl.SIN", "Sin"},
           {"tfl.SQRT", "Sqrt"},
           {"tfl.SQUARE", "Square"},
       })
    addEquivalent(ops, name, kind, OnQuantized::Refuses);
});

} // namespace tfaot::tflite
