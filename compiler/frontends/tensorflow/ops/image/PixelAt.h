#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A coordinate, rounded toward zero. One that is enormous or NaN lies outside any image.
inline Index pixelAt(const Expr &coordinate) {
  constexpr double kFarAway = 0x1p30;
  Expr bounded = select(coordinate > -kFarAway, min(coordinate, kFarAway), -kFarAway);
  return Index::of(convert(bounded, DType::Int32));
}

} // namespace tfaot
