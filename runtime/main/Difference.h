// How far one device's results are from another's.

#pragma once

#include "runtime/include/tfaot.h"

namespace tfaot::runtime {

struct Difference {
  /// The largest error of an element, relative to the reference's peak. It is infinite if the
  /// shapes differ, or the places of NaN and infinity.
  double relative = 0;
  /// Whether reassociated sums explain it. Integers and booleans must be equal.
  bool isTolerable = true;
};

/// Both have the same type.
Difference measureDifference(const tfaot_tensor &found, const tfaot_tensor &reference);

} // namespace tfaot::runtime
