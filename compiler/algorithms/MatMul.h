#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// `x` times a matrix, along its last axis.
Tensor timesMatrix(const Tensor &x, const Tensor &matrix);
/// Adds a vector along the last axis.
Tensor plusBias(const Tensor &x, const Tensor &bias);

} // namespace tfaot
