// Pooling, and MediaPipe's unpooling. A quantized result has the scale of the input.

#include "compiler/algorithms/Pooling.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Options.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;

namespace tfaot::tflite {

static Shape poolTaps(const Node &node) {
  return {positiveOption(node, "filter_height"), positiveOption(node, "filter_width")};
}

static Window poolWindow(const Node &node) {
  return {node, spatialOf(node.input(0, /*rank=*/4).shape()), poolTaps(node), windowOptions(node)};
}

static Results maxPoolOperator(const Node &node) {
  Window window = poolWindow(node);
  Tensor maxima = maxPool(window, typedInput(node, 0, Takes::Numbers));
  if (!isQuantized(node))
    return activate(node, maxima);
  Quantization to = Requantization(node).to;
  Bounds bounds = activationBounds(node);
  return mapUnary(maxima, [&](const Expr &q) {
    return clamp(q, to.nearest(bounds.low), to.nearest(bounds.high));
  });
}

/// Few vector units divide integers. For so small a sum, float32 has 4 bits to spare.
static Expr roundedAverage(const Expr &sum, const Expr &count, bool isSmall) {
  if (!isSmall)
    return roundingQuotient(sum, count);
  Expr dividend = convert(abs(sum) + count / 2, DType::Float32) + 0.5;
  Expr magnitude = asInt32(dividend * (1 / convert(count, DType::Float32)));
  return select(sum < 0, -magnitude, magnitude);
}

static Results averagePoolOperator(const Node &node) {
  Window window = poolWindow(node);
  if (!isQuantized(node))
    return activate(node, averagePool(window, typedInput(node, 0, Takes::Floats)));
  Quantization to = Requantization(node).to;
  Tensor sums = sumPool(window, mapUnary(node.input(0), asInt32));
  constexpr int64_t kMaxSmallSum = 1 << 19;
  bool isSmall = product(window.taps()).constantTerm() <= kMaxSmallSum / (to.highest() + 1);
  return map(sums.shape(), [&](Indices i) {
    Expr count = asInt32(max(window.tapsInside(spatialOf(i)), 1));
    return to.clamped(roundedAverage(sums(i), count, isSmall), activationBounds(node));
  });
}

static Results l2Pool(const Node &node) {
  Window window = poolWindow(node);
  Tensor squares =
      mapUnary(typedInput(node, 0, Takes::Floats), [](const Expr &x) { return x * x; });
  return activate(node, mapUnary(averagePool(window, squares), apply<math::SqrtOp>));
}

static Node withPoolOptions(const Node &node) {
  return withStructOptions(node, {"padding", "stride_w", "stride_h", "filter_width",
                                  "filter_height", "fused_activation_function"});
}

/// The number of the winning tap is a float, with 0.1 added.
static Results maxPoolWithArgmax(const Node &custom) {
  Node node = withPoolOptions(custom);
  Window window = poolWindow(node);
  const Tensor &x = typedInput(node, 0, Takes::Floats);
  return {activate(node, maxPool(window, x)), mapUnary(winningTaps(window, x), [](const Expr &tap) {
            return convert(tap, DType::Float32) + 0.1;
          })};
}

static Results maxUnpool(const Node &custom) {
  Node node = withPoolOptions(custom);
  const Tensor &x = typedInput(node, 0, Takes::Floats, /*rank=*/4);
  const Tensor &winners = typedInput(node, 1, Takes::Floats, /*rank=*/4);
  unifyShapes(node, x.shape(), winners.shape(), "the dimensions of its inputs");
  Shape taps = poolTaps(node);
  if (!areSame(taps, windowOptions(node).strides))
    node.refuse("its strides must be the sizes of its window");
  return map({x.dim(0), x.dim(1) * taps[0], x.dim(2) * taps[1], x.dim(3)}, [&](Indices i) {
    Shape source{i[0], i[1] / taps[0], i[2] / taps[1], i[3]};
    Expr tap = convert(linearize({i[1] % taps[0], i[2] % taps[1]}, taps), DType::Float32);
    return select(apply<math::FloorOp>(winners(source)) == tap, x(source), 0);
  });
}

static const OpFamily poolingOperators([](OpTable &ops) {
  ops.add("tfl.MAX_POOL_2D", maxPoolOperator);
  ops.add("tfl.AVERAGE_POOL_2D", averagePoolOperator);
  ops.add("tfl.L2_POOL_2D", l2Pool);
  ops.add("tfl.MaxPoolingWithArgmax2D", maxPoolWithArgmax);
  ops.add("tfl.MaxUnpooling2D", maxUnpool);
});

} // namespace tfaot::tflite
