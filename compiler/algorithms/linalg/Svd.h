// The singular value decomposition. With fewer than 16 columns it takes Kogbetliantz's two-sided
// rotations after a pivoted QR, as TensorFlow does, so there the vectors have the same signs.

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
