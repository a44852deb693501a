// The Cholesky decomposition.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

struct CholeskyFactor {
  /// What lies above the diagonal means nothing.
  Tensor lower;
  /// For each matrix, whether it was positive definite.
  Tensor isDefinite;
};
/// Reads the lower triangle.
CholeskyFactor choleskyFactor(const Tensor &a);

} // namespace tfaot
