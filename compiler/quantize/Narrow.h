// Builds the quantized form of a layer.

#pragma once

#include "compiler/quantize/Layers.h"

namespace tfaot {

/// The real numbers that unsigned bytes stand for.
struct ByteGrid {
  /// `low` and `high` are float32. The range is widened to hold 0, which padding needs exactly.
  ByteGrid(const Expr &low, const Expr &high);

  Tensor quantize(const Tensor &real) const;
  /// q - zero point, as an int32.
  Expr centered(const Expr &q) const;
  Tensor dequantize(const Tensor &bytes) const;

  Expr scale, zeroPoint;
};

struct ByteTensor {
  Tensor bytes;
  ByteGrid grid;
};

/// The layer's result from narrow weights. With an `input`, it multiplies bytes.
mlir::Value buildNarrowLayer(const Layer &layer, QuantizeMode mode,
                             const ByteTensor *input = nullptr);

} // namespace tfaot
