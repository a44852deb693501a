// Activation functions. A ratio of scales is computed in float32 wherever TensorFlow Lite's is.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/quantized/Tables.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tflite/operators/Delegate.h"
#include "compiler/frontends/tflite/operators/Options.h"

#include <numbers>

using namespace mlir;

namespace tfaot::tflite {

static Results relu(const Node &node, Bounds bounds) {
  if (!isQuantized(node))
    return mapUnary(typedInput(node, 0, Takes::Floats),
                    [&](const Expr &x) { return clampTo(bounds, x); });
  auto [from, to] = Requantization(node);
  Multiplier ratio = multiplierOf(node, from.scale / to.scale);
  return mapUnary(node.input(0),
                  [&](const Expr &q) { return to.uncentered(from.centered(q) * ratio, bounds); });
}

static Results quantizedLeakyRelu(const Node &node) {
  auto [from, to] = Requantization(node);
  auto alpha = static_cast<float>(node.floatAttr("alpha"));
  Multiplier positive = multiplierOf(node, from.scale / to.scale);
  Multiplier negative = multiplierOf(node, from.scale * alpha / to.scale);
  return mapUnary(node.input(0), [&](const Expr &q) {
    Expr x = from.centered(q);
    return to.uncentered(select(x >= 0, x * positive, x * negative));
  });
}

static Results parametricRelu(const Node &node) {
  if (!isQuantized(node))
    return mapBinary(node, Takes::Floats,
                     [](const Expr &x, const Expr &slope) { return select(x >= 0, x, x * slope); });
  auto [from, to] = Requantization(node);
  Quantization slopes = quantizationOfInput(node, 1);
  Multiplier positive = multiplierOf(node, from.scale / to.scale);
  Multiplier negative = multiplierOf(node, from.scale * slopes.scale / to.scale);
  return mapBinary(node, Takes::Integers, [&](const Expr &q, const Expr &slope) {
    Expr x = from.centered(q);
    return to.uncentered(select(x >= 0, x * positive, x * slopes.centered(slope) * negative));
  });
}

/// In int16, with the input shifted up as far as it fits.
static Results quantizedHardSwish(const Node &node) {
  constexpr int kShift = 7;
  requireType(node, node.input(0), {DType::Int8, DType::UInt8});
  auto [from, to] = Requantization(node);
  float fineScale = from.scale / (1 << kShift);
  Multiplier toResult = multiplierOf(node, fineScale / to.scale);
  // From -3 to 3, the gate rises from 0 to 1.
  Multiplier toGate = multiplierOf(node, fineScale / (3.0F / (1 << 15)));
  node.require(toResult.exponent <= 0,
               "the scale of its output is too small for that of its input");
  auto asInt16 = [](const Expr &x) { return convert(x, DType::Int16); };
  return lookUpFormula(node.input(0), [&](const Expr &q) {
    Expr x = asInt16(from.centered(q) << kShift);
    Expr ramp = saturatingShiftLeft(x, clamp(toGate.exponent - 1, 0, 15));
    ramp = roundingHighProduct(ramp, asInt16(toGate.shortMantissa()));
    ramp = saturatingShiftLeft(ramp, clamp(toGate.exponent, 0, 1));
    Expr gate = (roundingShiftRight(asInt32(ramp), max(-toGate.exponent, 0)) + (1 << 15)) >> 1;
    Expr value = asInt32(roundingHighProduct(x, asInt16(toResult.shortMantissa())));
    return to.uncentered(roundingShiftRight(gate * value / (1 << 15), -toResult.exponent));
  });
}

static Results hardSwish(const Node &node) {
  if (isQuantized(node))
    return quantizedHardSwish(node);
  return mapUnary(typedInput(node, 0, Takes::Floats),
                  [](const Expr &x) { return x * clamp(x + 3, 0, 6) * (1.0 / 6); });
}

static Tensor byTable(const Node &node, function_ref<float(float)> function) {
  auto [from, to] = Requantization(node);
  return applyByTable(node.input(0), from, to, function);
}

/// For sigmoid and tanh, whose int16 results always have 15 fraction bits.
static Tensor squash(const Node &node, float (*function)(float),
                     Tensor (*ofInt16)(const Tensor &, float)) {
  auto [from, to] = Requantization(node);
  if (from.dtype != DType::Int16)
    return byTable(node, function);
  if (from.zeroPoint != 0 || to.zeroPoint != 0 || powerOfTwoNear(to.scale) != -15)
    node.refuse("with int16, its zero points must be 0, and the scale of its output 2^-15");
  return ofInt16(node.input(0), from.scale);
}

static float hyperbolicTangent(float x) { return std::tanh(x); }
static Expr hyperbolicTangent(const Expr &x) { return apply<math::TanhOp>(x); }
static float complementaryError(float x) { return std::erfc(x); }
static Expr complementaryError(const Expr &x) { return apply<math::ErfcOp>(x); }

/// For an `Expr` or, to fill a table, for a float.
template <typename Number>
static Number gelu(const Number &x, bool isApproximate) {
  constexpr auto kRootOfHalf = static_cast<float>(1 / std::numbers::sqrt2);
  constexpr auto kSlope = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  if (isApproximate)
    return 0.5F * x * (1.0F + hyperbolicTangent(kSlope * (x + 0.044715F * x * x * x)));
  return 0.5F * x * complementaryError(x * -kRootOfHalf);
}

static Results geluOperator(const Node &node) {
  auto function = [&](const auto &x) { return gelu(x, node.boolAttr("approximate")); };
  return isQuantized(node) ? byTable(node, function)
                           : mapUnary(typedInput(node, 0, Takes::Floats), function);
}

static const OpFamily activationOperators([](OpTable &ops) {
  ops.add("tfl.RELU", relu, Bounds{.low = 0});
  ops.add("tfl.RELU6", relu, Bounds{0, 6});
  ops.add("tfl.RELU_0_TO_1", relu, Bounds{0, 1});
  ops.add("tfl.RELU_N1_TO_1", relu, Bounds{-1, 1});
  ops.add("tfl.PRELU", parametricRelu);
  ops.add("tfl.HARD_SWISH", hardSwish);
  ops.add("tfl.GELU", geluOperator);
  addQuantizable(ops, "tfl.LEAKY_RELU", "LeakyRelu", quantizedLeakyRelu);
  addQuantizable(ops, "tfl.ELU", "Elu", [](const Node &node) {
    return byTable(node, [](float x) { return x < 0 ? std::expm1(x) : x; });
  });
  addQuantizable(ops, "tfl.LOGISTIC", "Sigmoid", [](const Node &node) {
    return squash(node, [](float x) { return 1 / (1 + std::exp(-x)); }, sigmoidOfInt16);
  });
  addQuantizable(ops, "tfl.TANH", "Tanh",
                 [](const Node &node) { return squash(node, hyperbolicTangent, tanhOfInt16); });
});

} // namespace tfaot::tflite
