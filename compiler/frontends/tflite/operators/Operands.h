// An operator's tensors, with their quantization.

#pragma once

#include "compiler/algorithms/quantized/Quantization.h"
#include "compiler/lowering/Node.h"

namespace tfaot::tflite {

/// Whether an optional input is there.
bool hasInput(const Node &node, size_t number);
DType resultType(const Node &node, size_t number = 0);

/// Null if the file gives the tensor no scale.
graph::QuantizationAttr scalesOfInput(const Node &node, size_t number);
graph::QuantizationAttr scalesOfResult(const Node &node);

/// Whether the input has a scale, and 8 or 16 bits.
bool isQuantized(const Node &node, size_t number = 0);

/// Each refuses a tensor that does not have one scale.
Quantization quantizationOfInput(const Node &node, size_t number = 0);
Quantization quantizationOfResult(const Node &node);
Quantization quantizationOfIntermediate(const Node &node, size_t number, DType dtype);

/// For an operator whose input 0 and result are quantized, and have one type.
struct Requantization {
  explicit Requantization(const Node &node);

  Quantization from, to;
};

/// The scale and the zero point of each element of a tensor with the shape of `x`.
class ChannelQuantization {
public:
  ChannelQuantization(const Node &node, graph::QuantizationAttr stored, const Tensor &x);

  Expr scaleAt(Indices i) const { return scales(axis ? i[*axis] : 0); }
  Expr zeroPointAt(Indices i) const { return zeroPoints(axis ? i[*axis] : 0); }

private:
  PerChannel scales, zeroPoints;
  std::optional<int64_t> axis;
};

/// Refuses a ratio of scales that no multiplier can hold.
double checkedRatio(const Node &node, double ratio);
Multiplier multiplierOf(const Node &node, double ratio);

void requireType(const Node &node, const Tensor &x, llvm::ArrayRef<DType> allowed);

/// An input as float32, whether it is quantized or not.
Tensor realInput(const Node &node, size_t number);

} // namespace tfaot::tflite
