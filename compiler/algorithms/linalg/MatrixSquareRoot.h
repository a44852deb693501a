#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// The principal square root of each matrix, or NaN where there is none.
Tensor matrixSquareRoot(const Tensor &a);

} // namespace tfaot
