// The singular value decomposition, by Kogbetliantz's two-sided rotations after a pivoted QR. That
// is TensorFlow's way with fewer than 16 columns, so there the vectors have the same signs.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

enum class SingularVectors : uint8_t { None, Thin, Full };

/// a = u diag(values) v'. All are NaN unless `a` is finite.
struct SingularFactors {
  Tensor values, u, v;
};

SingularFactors singularFactors(const Tensor &a, SingularVectors vectors);

} // namespace tfaot
