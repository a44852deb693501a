// The anatomy of f32 and f64, so that one formula serves both.

#pragma once

#include "dialects/expr/Expr.h"

#include <cmath>
#include <limits>

namespace tfaot::elementary {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// ln 2 in two parts. The first has 15 bits, so its product with any exponent is exact.
constexpr double kLn2High = 0x1.62e4p-1; // NOLINT(modernize-use-std-numbers)
constexpr double kLn2Low = 1.4286068203094173e-06;

/// The format of a value's elements.
struct Format {
  explicit Format(const Expr &x)
      : real(x.elementType()), isSingle(real.isF32()), width(isSingle ? 32 : 64),
        fractionBits(isSingle ? 23 : 52), bias(isSingle ? 127 : 1023) {}

  Expr constant(double number) const { return Expr(number).to(real); }
  /// 2^fractionBits, from which on every float is a whole number.
  double wholeFrom() const { return static_cast<double>(int64_t{1} << fractionBits); }
  /// The gap between 1 and the next float.
  double epsilon() const { return 1 / wholeFrom(); }
  /// The least positive float that is not flushed to 0.
  double tiniest() const { return std::ldexp(1.0, static_cast<int>(1 - bias)); }
  /// The power of two with that exponent field.
  Expr powerOfTwo(const Expr &biased) const { return (biased << fractionBits).bitsAs(real); }

  mlir::Type real;
  bool isSingle;
  int64_t width, fractionBits, bias;
};

/// The bits of a float, as a signed integer.
Expr bitsOf(const Expr &x);
Expr isNaN(const Expr &x);
Expr copySign(const Expr &magnitude, const Expr &sign);
/// The leading half of the significand. The product of two such halves is exact, which gives extra
/// precision whether or not `mulAdd` fuses.
Expr highHalf(const Expr &x);

/// A float as significand * 2^(biased - bias - fractionBits), both unsigned integers.
struct Unpacked {
  Expr significand, biased;
};
/// `x` must have no sign. Integer arithmetic alone, so denormals survive on any hardware.
Unpacked unpack(const Expr &x);

/// Whether a condition holds in any lane.
Expr anyLane(const Expr &condition);

/// c[0] + c[1] x + c[2] x^2 + ...
Expr polynomial(const Expr &x, llvm::ArrayRef<double> coefficients);

/// A minimax polynomial for each precision, found by Remez's exchange. The errors quoted with each
/// are those of the function that it serves, relative, and before any rounding.
struct Fit {
  Expr operator()(const Expr &x) const { return polynomial(x, Format(x).isSingle ? f32 : f64); }

  std::initializer_list<double> f32, f64;
};

} // namespace tfaot::elementary
