// The distinct slices along an axis. -0.0 equals 0.0, and each NaN is distinct.

#pragma once

#include "compiler/lowering/Checker.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

struct UniqueSlices {
  /// In the order that they first appear.
  Tensor values;
  /// For each slice of the input, its position among `values`.
  Tensor places;
  /// How often each of `values` occurs.
  Tensor counts;
};

/// The places and the counts have the integer type `placeType`.
UniqueSlices uniqueSlices(const Checker &checker, const Tensor &x, int64_t axis, DType placeType);

} // namespace tfaot
