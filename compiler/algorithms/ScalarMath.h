// Functions of one or two numbers that several ops share.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

Tensor mapUnary(const Tensor &x, llvm::function_ref<Expr(Expr)> formula);

/// -1, 0 or 1. NaN stays NaN.
Expr signum(const Expr &x);

Expr isNan(const Expr &x);
Expr isFinite(const Expr &x);
/// The nearest whole number, without the error of adding 0.5.
Expr roundHalfUp(const Expr &x);

/// As C's `round`.
inline Expr roundHalfAway(const Expr &x) {
  Expr magnitude = roundHalfUp(abs(x));
  return select(x < 0, -magnitude, magnitude);
}

/// As `std::max` and `std::min`: `a`, unless `b` beats it. So NaN wins only as `a`.
Expr orderedMax(Expr a, Expr b);
Expr orderedMin(Expr a, Expr b);

Expr sigmoid(const Expr &x);

/// The angle of the point (x, y), as C's `atan2` gives it for zeros and infinities too.
Expr arcTangent2(Expr y, Expr x);

} // namespace tfaot
