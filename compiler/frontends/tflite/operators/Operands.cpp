#include "compiler/frontends/tflite/operators/Operands.h"

using namespace mlir;
using llvm::formatv;

namespace tfaot::tflite {

bool hasInput(const Node &node, size_t number) {
  return number < node.inputCount() && !node.edge(number).isUnusable(Unusable::Cause::NoResult);
}

DType resultType(const Node &node, size_t number) {
  SmallVector<DType> types = node.resultTypes();
  if (number >= types.size())
    node.refuse(formatv("has {0} outputs, and needs at least {1}", types.size(), number + 1));
  if (!isComputable(types[number]))
    node.refuse(formatv("gives {0}, a type that is not supported", types[number]));
  return types[number];
}

static graph::QuantizationAttr scalesIn(const Node &node, StringRef attribute, size_t number) {
  auto list = dyn_cast_if_present<ArrayAttr>(node.attr(attribute));
  return list && number < list.size() ? dyn_cast<graph::QuantizationAttr>(list[number]) : nullptr;
}

graph::QuantizationAttr scalesOfInput(const Node &node, size_t number) {
  return scalesIn(node, kInputQuantizationAttr, number);
}

graph::QuantizationAttr scalesOfResult(const Node &node) {
  return scalesIn(node, kOutputQuantizationAttr, 0);
}

bool isQuantized(const Node &node, size_t number) {
  return scalesOfInput(node, number) &&
         llvm::is_contained({DType::Int8, DType::UInt8, DType::Int16}, node.input(number).dtype());
}

static Quantization wholeTensor(const Node &node, graph::QuantizationAttr stored, DType dtype,
                                const Twine &what) {
  if (!stored || stored.getScales().size() != 1)
    node.refuse(what + " must be quantized, with one scale");
  if (!llvm::is_contained({DType::Int8, DType::UInt8, DType::Int16, DType::Int32}, dtype))
    node.refuse(formatv("{0} is a quantized {1}, which is not supported", what.str(), dtype));
  return {dtype, stored.getScales()[0], static_cast<int32_t>(stored.getZeroPoints()[0])};
}

Quantization quantizationOfInput(const Node &node, size_t number) {
  return wholeTensor(node, scalesOfInput(node, number), node.input(number).dtype(),
                     "input " + Twine(number));
}

Quantization quantizationOfResult(const Node &node) {
  return wholeTensor(node, scalesOfResult(node), resultType(node), "its output");
}

Quantization quantizationOfIntermediate(const Node &node, size_t number, DType dtype) {
  return wholeTensor(node, scalesIn(node, kIntermediateQuantizationAttr, number), dtype,
                     "intermediate tensor " + Twine(number));
}

Requantization::Requantization(const Node &node)
    : from(quantizationOfInput(node)), to(quantizationOfResult(node)) {
  if (from.dtype != to.dtype)
    node.refuse(formatv("takes {0}, and cannot give {1}", from.dtype, to.dtype));
}

double checkedRatio(const Node &node, double ratio) {
  if (!(std::abs(ratio) < 0x1p30))
    node.refuse(formatv("its quantization is impossible: it would multiply by {0:e}", ratio));
  return ratio;
}

Multiplier multiplierOf(const Node &node, double ratio) {
  return Multiplier::of(checkedRatio(node, ratio));
}

void requireType(const Node &node, const Tensor &x, ArrayRef<DType> allowed) {
  if (!llvm::is_contained(allowed, x.dtype()))
    node.refuse(formatv("was given {0} where it takes {1:$[ or ]}", x.dtype(),
                        llvm::make_range(allowed.begin(), allowed.end())));
}

Tensor realInput(const Node &node, size_t number) {
  const Tensor &x = node.input(number);
  if (!isQuantized(node, number)) {
    requireType(node, x, DType::Float32);
    return x;
  }
  graph::QuantizationAttr stored = scalesOfInput(node, number);
  ChannelQuantization channels(node, stored, x);
  return map(x.shape(), [&](Indices i) {
    return convert(asInt32(x(i)) - channels.zeroPointAt(i), DType::Float32) * channels.scaleAt(i);
  });
}

ChannelQuantization::ChannelQuantization(const Node &node, graph::QuantizationAttr stored,
                                         const Tensor &x)
    : scales(stored.getScales().asArrayRef()),
      zeroPoints(llvm::to_vector_of<int32_t>(stored.getZeroPoints().asArrayRef())) {
  if (stored.getScales().size() == 1)
    return;
  axis = node.axis(stored.getAxis(), x.rank());
  node.unify(x.dim(*axis), stored.getScales().size(), "the numbers of channels and of scales");
}

} // namespace tfaot::tflite
