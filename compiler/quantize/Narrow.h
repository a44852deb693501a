// Builds the quantized form of a layer.

#pragma once

#include "compiler/quantize/Layers.h"

namespace tfaot {

/// An activation as unsigned bytes.
struct ByteTensor {
  /// `low` and `high` are float32. The range is widened to hold 0, which padding needs exactly.
  static ByteTensor quantize(const Tensor &real, const Expr &low, const Expr &high);

  /// q - zero point, as an int32.
  Expr centered(const Expr &q) const;
  Tensor dequantized() const;

  Tensor bytes;
  Expr scale, zeroPoint;
};

/// The layer's result from narrow weights. With an `input`, it multiplies bytes.
mlir::Value buildNarrowLayer(const Layer &layer, QuantizeMode mode,
                             const ByteTensor *input = nullptr);

} // namespace tfaot
