// Operators that change the type or the scale of numbers.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {

static Results quantizeOperator(const Node &node) {
  const Tensor &x = node.input(0);
  if (!isFloat(x.dtype())) {
    Quantization from = quantizationOfInput(node);
    Quantization to = quantizationOfResult(node);
    Multiplier ratio = multiplierOf(node, double{from.scale} / to.scale);
    return mapUnary(x, [&](const Expr &q) { return to.uncentered(from.centered(q) * ratio); });
  }
  requireType(node, x, DType::Float32);
  DType dtype = resultType(node);
  if (!scalesOfResult(node) ||
      !llvm::is_contained({DType::Int8, DType::UInt8, DType::Int16}, dtype))
    node.refuse("its output must be quantized, with 8 or 16 bits");
  ChannelQuantization channels(node, scalesOfResult(node), x);
  return map(x.shape(), [&](Indices i) {
    return quantize(x(i), channels.scaleAt(i), channels.zeroPointAt(i), dtype);
  });
}

/// Unlike TensorFlow's, it saturates a float32 that becomes one of three integer types.
static Results castOperator(const Node &node) {
  DType to = resultType(node);
  const Edge &x = node.edge(0);
  bool saturates = x.tensor().exists() && x.dtype() == DType::Float32 &&
                   llvm::is_contained({DType::UInt8, DType::Int16, DType::Int32}, to);
  if (!saturates)
    return delegate(node, "Cast", x, typeAttribute("DstT", to));
  Quantization range{to};
  return mapUnary(x.tensor(), [&](const Expr &real) {
    Expr fits = real < range.highest();
    return select(fits, convert(select(fits, max(real, range.lowest()), 0), to), range.highest());
  });
}

static const OpFamily conversionOperators([](OpTable &ops) {
  ops.add("tfl.QUANTIZE", quantizeOperator);
  // A float16 input has been widened already.
  ops.add("tfl.DEQUANTIZE", [](const Node &node) { return realInput(node, 0); });
  ops.add("tfl.CAST", castOperator).delegates();
  addEquivalent(ops, "tfl.FAKE_QUANT", "FakeQuantWithMinMaxArgs", OnQuantized::Refuses);
});

} // namespace tfaot::tflite
