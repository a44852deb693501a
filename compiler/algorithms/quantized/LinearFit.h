// A function of two bytes has few enough values to check a cheaper formula against all of them.

#pragma once

#include "compiler/algorithms/quantized/Quantization.h"

namespace tfaot {

/// (x * left + y * right + offset) >> shift, in int32, for the stored x and y.
struct LinearFit {
  /// Takes and gives numbers without their zero points. `slopes` are roughly its derivatives.
  using Exact = llvm::function_ref<int32_t(int32_t x, int32_t y)>;

  /// One that equals `exact` for all bytes, once both are clamped to `bounds`, if there is one.
  static std::optional<LinearFit> find(Exact exact, std::array<double, 2> slopes,
                                       const Quantization &x, const Quantization &y,
                                       const Quantization &result, Bounds bounds);

  /// With the result's zero point, and not yet clamped.
  Expr operator()(const Expr &x, const Expr &y) const {
    return (asInt32(x) * left + asInt32(y) * right + offset) >> shift;
  }

  int64_t left, right, offset;
  int shift;
};

} // namespace tfaot
