// The greatest elements of each line, which also sorts numbers.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// The int32 positions of the `k` greatest elements along the last axis, from the greatest down.
/// Of equal elements the first wins, and NaN is the greatest.
Tensor topKPositions(const Tensor &x, const Index &k);

} // namespace tfaot
