// Arithmetic and comparisons of two tensors, which are broadcast together.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/quantized/LinearFit.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tflite/operators/Delegate.h"
#include "compiler/frontends/tflite/operators/Options.h"

using namespace mlir;

namespace tfaot::tflite {
namespace {

/// The two quantized operands of a node, and its result.
struct QuantizedPair {
  explicit QuantizedPair(const Node &node)
      : node(node), a(quantizationOfInput(node, 0)), b(quantizationOfInput(node, 1)),
        result(Requantization(node).to) {}

  /// `formula` takes and gives numbers without their zero points.
  Tensor map(function_ref<Expr(Expr, Expr)> formula) const {
    Bounds bounds = activationBounds(node);
    return mapBinary(node, Takes::Integers, [&](const Expr &x, const Expr &y) {
      return result.uncentered(formula(a.centered(x), b.centered(y)), bounds);
    });
  }

  double commonScale() const { return 2 * std::max(a.scale, b.scale); }

  /// The same, with both operands in steps of `commonScale` / 2^`fractionBits`.
  Tensor mapAligned(int fractionBits, function_ref<Expr(Expr, Expr)> formula) const {
    return map([&](const Expr &x, const Expr &y) {
      return formula((x << fractionBits) * multiplierOf(node, a.scale / commonScale()),
                     (y << fractionBits) * multiplierOf(node, b.scale / commonScale()));
    });
  }

  const Node &node;
  Quantization a, b, result;
};

} // namespace

/// Old int16 models ask for plain shifts, which serve where the scales are powers of two.
static std::optional<Tensor> addByShifts(const QuantizedPair &pair, int sign) {
  std::optional<int> a = powerOfTwoNear(pair.a.scale);
  std::optional<int> b = powerOfTwoNear(pair.b.scale);
  std::optional<int> result = powerOfTwoNear(pair.result.scale);
  if (pair.a.dtype != DType::Int16 || !pair.node.boolAttr("pot_scale_int16") || !a || !b ||
      result != std::max(*a, *b) || std::abs(*a - *b) > 15)
    return std::nullopt;
  return pair.map([&](const Expr &x, const Expr &y) {
    return roundingShiftRight(x, *result - *a) + sign * roundingShiftRight(y, *result - *b);
  });
}

/// For most scales, two multiplications of bytes give the same bits as the three rescalings.
static std::optional<Tensor> addByFit(const QuantizedPair &pair, int sign, int bits, double back) {
  if (back >= 0.5)
    return std::nullopt;
  auto first = splitMultiplier(pair.a.scale / pair.commonScale());
  auto second = splitMultiplier(pair.b.scale / pair.commonScale());
  auto exact = [&, last = splitMultiplier(back)](int32_t x, int32_t y) {
    return timesFraction(
        timesFraction(x << bits, first) + (sign * timesFraction(y << bits, second)), last);
  };
  Bounds bounds = activationBounds(pair.node);
  double step = pair.result.scale;
  std::optional<LinearFit> fit =
      LinearFit::find(exact, {pair.a.scale / step, pair.b.scale / step * sign}, pair.a, pair.b,
                      pair.result, bounds);
  if (!fit)
    return std::nullopt;
  return mapBinary(pair.node, Takes::Integers, [&](const Expr &x, const Expr &y) {
    return pair.result.clamped((*fit)(x, y), bounds);
  });
}

/// `sign` is that of the second operand.
static Tensor quantizedSum(const Node &node, int sign) {
  QuantizedPair pair(node);
  if (std::optional<Tensor> shifted = addByShifts(pair, sign))
    return *shifted;
  int bits = pair.a.dtype == DType::Int16 ? 15 : 20;
  double back = checkedRatio(node, pair.commonScale() / std::ldexp(pair.result.scale, bits));
  if (std::optional<Tensor> fitted = addByFit(pair, sign, bits, back))
    return *fitted;
  return pair.mapAligned(
      bits, [&](const Expr &x, const Expr &y) { return (x + sign * y) * Multiplier::of(back); });
}

static Results quantizedSquaredDifference(const Node &node) {
  constexpr int kBits = 7;
  requireType(node, node.input(0), {DType::Int8, DType::UInt8});
  QuantizedPair pair(node);
  Multiplier back = multiplierOf(node, pair.commonScale() * pair.commonScale() /
                                           std::ldexp(pair.result.scale, 2 * kBits));
  return pair.mapAligned(kBits,
                         [&](const Expr &x, const Expr &y) { return (x - y) * (x - y) * back; });
}

static Tensor quantizedProduct(const Node &node) {
  QuantizedPair pair(node);
  Multiplier ratio = multiplierOf(node, pair.a.scale * pair.b.scale / pair.result.scale);
  return pair.map([&](const Expr &x, const Expr &y) { return x * y * ratio; });
}

static Tensor quantizedQuotient(const Node &node) {
  QuantizedPair pair(node);
  Multiplier ratio = multiplierOf(node, pair.a.scale / (pair.b.scale * pair.result.scale));
  return pair.map([&](const Expr &x, const Expr &y) {
    node.require(y != 0, "division by zero");
    Expr dividend = select(y < 0, -x, x);
    Multiplier reciprocal = Multiplier::reciprocalOf({max(abs(y), 1), 31});
    Expr headroom = leadingZeros(dividend ^ (dividend >> 31)) - 1;
    Multiplier rest = ratio.timesPowerOfTwo(reciprocal.exponent - headroom);
    Expr quotient = roundingHighProduct(dividend << headroom, reciprocal.mantissa);
    return select(rest.exponent < -31, 0, quotient * rest);
  });
}

static void addArithmetic(OpTable &ops, StringRef name, StringRef kind,
                          Tensor (*quantized)(const Node &)) {
  auto lower = [=](const Node &node) -> Results {
    if (isQuantized(node))
      return quantized(node);
    Edge result = delegate(node, kind, inputsOf(node)).front();
    if (result.imaginary().exists())
      node.choiceAttr("fused_activation_function", {"NONE"});
    return result.withTensor(activate(node, result.tensor()));
  };
  ops.add(name, lower).delegates();
}

/// Bytes are compared as real numbers with 8 fraction bits.
static Edge comparable(const Node &node, size_t number) {
  if (!isQuantized(node, number) || node.input(number).dtype() == DType::Int16)
    return node.edge(number);
  Quantization from = quantizationOfInput(node, number);
  return mapUnary(node.input(number), [&](const Expr &q) {
    return (from.centered(q) << 8) * multiplierOf(node, from.scale);
  });
}

static Results compare(const Node &node, StringRef kind) {
  return delegate(node, kind, {comparable(node, 0), comparable(node, 1)},
                  boolAttribute("incompatible_shape_error", true));
}

static const OpFamily arithmeticOperators([](OpTable &ops) {
  addArithmetic(ops, "tfl.ADD", "AddV2", [](const Node &node) { return quantizedSum(node, 1); });
  addArithmetic(ops, "tfl.SUB", "Sub", [](const Node &node) { return quantizedSum(node, -1); });
  addArithmetic(ops, "tfl.MUL", "Mul", quantizedProduct);
  addArithmetic(ops, "tfl.DIV", "Div", quantizedQuotient);
  addQuantizable(ops, "tfl.SQUARED_DIFFERENCE", "SquaredDifference", quantizedSquaredDifference);
  addEquivalent(ops, "tfl.MAXIMUM", "Maximum", OnQuantized::UsesIntegers);
  addEquivalent(ops, "tfl.MINIMUM", "Minimum", OnQuantized::UsesIntegers);

  using Names = std::initializer_list<std::pair<StringRef, StringRef>>;
  for (auto [name, kind] : Names{{"tfl.EQUAL", "Equal"},
                                 {"tfl.GREATER", "Greater"},
                                 {"tfl.GREATER_EQUAL", "GreaterEqual"},
                                 {"tfl.LESS", "Less"},
                                 {"tfl.LESS_EQUAL", "LessEqual"},
                                 {"tfl.NOT_EQUAL", "NotEqual"}})
    ops.add(name, compare, kind).delegates();
  for (auto [name, kind] : Names{{"tfl.ADD_N", "AddN"},
                                 {"tfl.ATAN2", "Atan2"},
                                 {"tfl.BITWISE_XOR", "BitwiseXor"},
                                 {"tfl.FLOOR_DIV", "FloorDiv"},
                                 {"tfl.FLOOR_MOD", "FloorMod"},
                                 {"tfl.LOGICAL_AND", "LogicalAnd"},
                                 {"tfl.LOGICAL_OR", "LogicalOr"},
                                 {"tfl.POW", "Pow"},
                                 {"tfl.RIGHT_SHIFT", "RightShift"}})
    addEquivalent(ops, name, kind, OnQuantized::Refuses);
});

} // namespace tfaot::tflite
