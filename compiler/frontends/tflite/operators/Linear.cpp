#include "compiler/frontends/tflite/operators/Linear.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/MatMul.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tflite/operators/Options.h"

using namespace mlir;

namespace tfaot::tflite {

Tensor timesTransposed(const Checker &checker, const Tensor &x, const Tensor &matrix) {
  if (matrix.rank() != 2)
    checker.refuse("its weights must be a matrix");
  checker.unify(x.dim(-1), matrix.dim(1), "the inner dimensions");
  return timesMatrix(x, transposed(matrix, {1, 0}));
}

Tensor channelVector(const Node &node, const Tensor &values, const Index &channels) {
  return reshape(values, node.unify(values.size(), channels,
                                    "the numbers of channels and of their biases or factors"));
}

static ArrayRef<float> channelScales(const Node &node, size_t number, int64_t channelAxis) {
  graph::QuantizationAttr stored = scalesOfInput(node, number);
  if (!stored)
    node.refuse("input " + Twine(number) + " must be quantized");
  ArrayRef<float> scales = stored.getScales();
  int64_t axis = node.axis(channelAxis, node.input(number).rank());
  if (scales.size() > 1) {
    if (stored.getAxis() != axis || !llvm::all_equal(stored.getZeroPoints().asArrayRef()))
      node.refuse("its weights may have a scale for each output channel, but only one zero point");
    node.unify(node.input(number).dim(axis), scales.size(),
               "the numbers of channels and of scales");
  }
  return scales;
}

/// Such weights are symmetric. The first converters declared their int8 as uint8.
Tensor widenWeights(const Node &node, const Tensor &weights) {
  requireType(node, weights, {DType::Float32, DType::Int8, DType::UInt8});
  if (weights.dtype() == DType::Float32)
    return weights;
  return mapUnary(weights,
                  [](const Expr &q) { return convert(convert(q, DType::Int8), DType::Float32); });
}

/// The scales of quantized weights are applied to the sums.
static Tensor timesWeights(const Node &node, const Tensor &x, size_t weights, int64_t channelAxis,
                           Product product) {
  requireType(node, x, DType::Float32);
  Tensor sums = product(x, widenWeights(node, node.input(weights)));
  if (isFloat(node.input(weights).dtype()))
    return sums;
  PerChannel scales(channelScales(node, weights, channelAxis));
  return map(sums.shape(), [&](Indices i) { return sums(i) * scales(i.back()); });
}

Tensor timesInput(const Node &node, const Tensor &x, size_t weights) {
  return timesWeights(node, x, weights, 0, [&](const Tensor &a, const Tensor &b) {
    return timesTransposed(node, a, b);
  });
}

static Tensor addBias(const Node &node, const Tensor &sums, size_t bias) {
  if (!hasInput(node, bias))
    return sums;
  node.requireSameType(sums, node.input(bias));
  return plusBias(sums, channelVector(node, node.input(bias), sums.dim(-1)));
}

static DType accumulatorType(const Node &node, const LinearLayer &layer) {
  if (node.input(layer.input).dtype() != DType::Int16)
    return DType::Int32;
  DType declared = hasInput(node, layer.bias) ? node.input(layer.bias).dtype()
                                              : node.typeAttr("quantized_bias_type", DType::Int64);
  return declared == DType::Int32 ? declared : DType::Int64;
}

static Tensor requantize(const Node &node, const LinearLayer &layer, const Tensor &sums) {
  Quantization from = quantizationOfInput(node, layer.input);
  Quantization to = quantizationOfResult(node);
  ArrayRef<float> scales = channelScales(node, layer.weights, layer.channelAxis);
  bool isSingle = scales.size() == 1 &&
                  (layer.scaleProduct == ScaleProduct::Single || from.dtype == DType::UInt8);
  auto ratios = llvm::map_to_vector(scales, [&](float scale) {
    double step = isSingle ? double{from.scale * scale} : double{from.scale} * scale;
    return checkedRatio(node, step / to.scale);
  });
  return to.requantized(sums, ratios, activationBounds(node));
}

Tensor LinearLayer::apply(const Node &node, Product product) const {
  if (isFloat(node.input(input).dtype()))
    return activate(
        node,
        addBias(node, timesWeights(node, node.input(input), weights, channelAxis, product), bias));
  DType accumulator = accumulatorType(node, *this);
  auto centered = [&](size_t number) {
    requireType(node, node.input(number), {DType::Int8, DType::UInt8, DType::Int16});
    graph::QuantizationAttr stored = scalesOfInput(node, number);
    int64_t zeroPoint = stored ? stored.getZeroPoints()[0] : 0;
    return mapUnary(node.input(number),
                    [&](const Expr &q) { return convert(q, accumulator) - zeroPoint; });
  };
  Tensor sums = addBias(node, product(centered(input), centered(weights)), bias);
  return resultType(node) == accumulator ? sums : requantize(node, *this, sums);
}

} // namespace tfaot::tflite
