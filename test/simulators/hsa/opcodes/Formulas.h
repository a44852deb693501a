#pragma once

// Formulas that plain and packed opcodes share.

#include "test/simulators/hsa/isa/Numbers.h"

#include <algorithm>
#include <cmath>

namespace tfaot::simulator::hsa {

/// In IEEE mode a signaling NaN wins, a quiet one loses, and -0 is below +0.
template <typename T>
T extreme(T a, T b, bool greatest) {
  if constexpr (Float<T>) {
    if (isSignaling(a) || isSignaling(b))
      return quieted(isSignaling(a) ? a : b);
    if (isNan(a) || isNan(b))
      return isNan(a) ? b : a;
    if (a == b)
      return isNegative(a) == greatest ? b : a;
  }
  return (a < b) == greatest ? b : a;
}

template <typename T>
T minimum(T a, T b) {
  return extreme(a, b, false);
}

template <typename T>
T maximum(T a, T b) {
  return extreme(a, b, true);
}

template <typename T>
T median(T a, T b, T c) {
  if constexpr (Float<T>)
    if (isNan(a) || isNan(b) || isNan(c))
      return minimum(minimum(a, b), c);
  return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

template <Float T>
T fused(T a, T b, T c) {
  if constexpr (std::is_same_v<T, F16>)
    return F16(std::fma(F64(a), F64(b), F64(c)));
  else
    return std::fma(a, b, c);
}

template <typename T>
T shiftedLeft(T value, U32 count) {
  return bitsOf(value) << count % widthOf<T>;
}

template <typename T>
T shiftedRight(T value, U32 count) {
  return value >> count % widthOf<T>;
}

} // namespace tfaot::simulator::hsa
