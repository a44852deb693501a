// Sees the bytes behind an operand of a quantized sum of products.

#pragma once

#include "dialects/expr/Replay.h"

namespace tfaot {

/// An int32 that is a stored byte minus a zero point. A map computes it, and it is read through any
/// views, which may pad it with zeros.
struct CenteredBytes {
  /// `element` is in a region of a nest.
  static std::optional<CenteredBytes> behind(mlir::Value element);

  /// Builds the same views of the stored bytes. They pad with the zero point.
  Tensor storedTensor() const;
  /// The byte that `replay` would centre, read from such a tensor.
  Expr storedAt(const Tensor &stored, Replay &replay) const;

  prim::ReadOp read;
  int64_t zeroPoint;
  bool isUnsigned;
};

} // namespace tfaot
