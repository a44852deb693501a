// Operators that normalize along the last axis.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/quantized/Softmax.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {

/// The kernels have fixed output ranges, so any other would give wrong real values.
static void requireResultScale(const Node &node, int power, int32_t zeroPoint) {
  Quantization result = quantizationOfResult(node);
  if (powerOfTwoNear(result.scale) != power || result.zeroPoint != zeroPoint)
    node.refuse(llvm::formatv("its output must have the scale 2^{0} and the zero point {1}", power,
                              zeroPoint));
}

/// Below this, the integer kernels have no precision left.
static double checkedStep(const Node &node, double scale) {
  if (!(scale > 0x1p-26))
    node.refuse(
        llvm::formatv("its quantization is impossible: a step of its input is {0:e}", scale));
  return scale;
}

static Results softmaxOperator(const Node &node) {
  auto beta = static_cast<float>(node.floatAttr("beta"));
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  if (!isQuantized(node)) {
    node.requireFloat(x);
    return compute(node, "Softmax", {mapUnary(x, [&](const Expr &y) { return y * beta; })});
  }
  float scale = quantizationOfInput(node).scale;
  Quantization result = quantizationOfResult(node);
  if (result.dtype != x.dtype() && result.dtype != DType::Int16)
    node.refuse(llvm::formatv("takes {0}, and cannot give {1}", x.dtype(), result.dtype));
  if (x.dtype() == DType::Int16) {
    requireResultScale(node, -15, 0);
    return softmaxOfInt16(x, checkedStep(node, scale * beta));
  }
  requireResultScale(node, result.dtype == DType::Int16 ? -16 : -8, result.lowest());
  return softmaxOfBytes(x, checkedStep(node, double{scale} * beta), result.dtype);
}

static Results quantizedLogSoftmax(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  requireType(node, x, {DType::Int8, DType::UInt8});
  auto [from, to] = Requantization(node);
  requireResultScale(node, -4, to.highest());
  return logSoftmaxOfBytes(x, checkedStep(node, from.scale));
}

static Tensor sumsOfSquares(const Tensor &x) {
  return reduce(prim::Combiner::Add, x.shape().drop_back(), x.dim(-1), [&](Indices i, Indices k) {
    Expr element = x(joined(i, k));
    return element * element;
  });
}

static Tensor quantizedL2Normalization(const Node &node) {
  requireType(node, node.input(0), {DType::Int8, DType::UInt8});
  auto [from, to] = Requantization(node);
  requireResultScale(node, -7, to.lowest() + 128);
  Tensor x = from.centered(node.input(0));
  Tensor sums = sumsOfSquares(x);
  Tensor mantissas =
      mapUnary(sums, [](Expr y) { return Multiplier::inverseSquareRootOf(y).mantissa; });
  Tensor exponents =
      mapUnary(sums, [](Expr y) { return Multiplier::inverseSquareRootOf(y).exponent; });
  return map(x.shape(), [&](Indices i) {
    Multiplier inverse{mantissas(i.drop_back()), exponents(i.drop_back())};
    // The two types round at different points.
    return to.uncentered(to.dtype == DType::UInt8 ? (x(i) << 7) * inverse
                                                  : x(i) * inverse.timesPowerOfTwo(7));
  });
}

static Results l2Normalization(const Node &node) {
  constexpr double kMinNorm = 1e-6;
  node.choiceAttr("fused_activation_function", {"NONE"});
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  if (isQuantized(node))
    return quantizedL2Normalization(node);
  node.requireFloat(x);
  Tensor factors = mapUnary(sumsOfSquares(x), [&](const Expr &sum) {
    return 1 / max(apply<math::SqrtOp>(sum), kMinNorm);
  });
  return map(x.shape(), [&](Indices i) { return x(i) * factors(i.drop_back()); });
}

static const OpFamily normalizationOperators([](OpTable &ops) {
  ops.add("tfl.SOFTMAX", softmaxOperator);
  addQuantizable(ops, "tfl.LOG_SOFTMAX", "LogSoftmax", quantizedLogSoftmax);
  ops.add("tfl.L2_NORMALIZATION", l2Normalization);
  addEquivalent(ops, "tfl.LOCAL_RESPONSE_NORMALIZATION", "LRN", OnQuantized::Refuses,
                [](const Node &node) -> SmallVector<NamedAttribute> {
                  return {integerAttribute("depth_radius", node.intAttr("radius"))};
                });
});

} // namespace tfaot::tflite
