// The formulas behind `expandMath`, for scalars and vectors of f32 and f64. Special values are as
// in C's libm. Only sin, cos and fmod branch.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot::elementary {

// Exponential.cpp
Expr exp(const Expr &x);
/// e^(high + low), without rounding the sum, which must be within the format's bias of zero.
Expr expOfSum(const Expr &high, const Expr &low);
/// For 1 + e^x, beside which the least results are lost anyway.
Expr expBesideOne(const Expr &x);
Expr expm1(const Expr &x);
Expr tanh(const Expr &x);

// Logarithm.cpp
Expr log(const Expr &x);
Expr log1p(const Expr &x);
Expr pow(const Expr &x, const Expr &y);

// ErrorFunction.cpp
Expr erf(const Expr &x);
Expr erfc(const Expr &x);

// Trigonometric.cpp
Expr sin(const Expr &x);
Expr cos(const Expr &x);

// Division.cpp: these are correctly rounded.
Expr divide(const Expr &x, const Expr &y);
Expr sqrt(const Expr &x);

// Rounding.cpp: these are exact.
Expr roundEven(const Expr &x);
Expr floor(const Expr &x);
Expr ceil(const Expr &x);
Expr trunc(const Expr &x);
Expr fmod(const Expr &x, const Expr &y);

} // namespace tfaot::elementary
