// From floats to whole numbers.

#pragma once

#include "compiler/frontends/tensorflow/ops/Elementwise.h"

namespace tfaot {

/// As C's `round`.
inline Expr roundHalfAway(const Expr &x) {
  Expr magnitude = roundHalfUp(abs(x));
  return select(x < 0, -magnitude, magnitude);
}

/// A coordinate, rounded toward zero. One that is enormous or NaN lies outside any image.
inline Index pixelAt(const Expr &coordinate) {
  constexpr double kFarAway = 0x1p30;
  Expr bounded = select(coordinate > -kFarAway, min(coordinate, kFarAway), -kFarAway);
  return Index::of(convert(bounded, DType::Int32));
}

} // namespace tfaot
