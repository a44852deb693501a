// Fixed-point arithmetic in int16 and int32. Each function rounds exactly as gemmlowp's does,
// because quantized models are expected to give TensorFlow Lite's bits.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

Expr asInt32(const Expr &x);
/// The nearest value that `dtype` can hold. `x` is signed, and at least as wide.
Expr saturate(const Expr &x, DType dtype);
Expr leadingZeros(const Expr &x);

/// The high half of 2ab, rounded half up. They must not both be the lowest number.
Expr roundingHighProduct(const Expr &a, const Expr &b);
/// x / 2^amount, rounded half away from zero.
Expr roundingShiftRight(const Expr &x, const Expr &amount);
Expr saturatingShiftLeft(const Expr &x, const Expr &amount);
/// a / b for a positive `b`, rounded half away from zero.
Expr roundingQuotient(const Expr &a, const Expr &b);

/// A number in Q format: after the sign, `integerBits` bits stand before the binary point.
struct Fixed {
  int fractionBits() const;
  /// The nearest number to `value` in the same format.
  Fixed constant(double value) const;
  Fixed withIntegerBits(int bits) const;

  Expr raw;
  int integerBits;
};

/// Both have one format.
Fixed operator+(const Fixed &a, const Fixed &b);
Fixed operator-(const Fixed &a, const Fixed &b);
/// The product has the integer bits of both.
Fixed operator*(const Fixed &a, const Fixed &b);

/// The results of these have no integer bits.
Fixed expOfNonPositive(const Fixed &x);
Fixed fixedSigmoid(const Fixed &x);
Fixed fixedTanh(const Fixed &x);

/// For an int32 `x` of at least 1.
Fixed fixedLog(const Fixed &x, int integerBits);

/// The real number mantissa * 2^(exponent - 31). Both are int32.
struct Multiplier {
  /// `real` must be less than 2^31 in magnitude.
  static Multiplier of(double real);
  /// Of a positive int32.
  static Multiplier reciprocalOf(const Fixed &x);
  static Multiplier inverseSquareRootOf(const Expr &x);

  Multiplier timesPowerOfTwo(const Expr &power) const { return {mantissa, exponent + power}; }
  /// The mantissa, rounded to 15 bits.
  Expr shortMantissa() const;

  Expr mantissa, exponent;
};

/// An int32. An int32 `x` is rounded twice. An int64 one is rounded once, but meets only the short
/// mantissa.
Expr operator*(const Expr &x, const Multiplier &multiplier);

/// The same for an int32 and a multiplier from 0 to below 1/2, in fewer steps. Unless the exponent
/// is constant, the caller must saturate the result. `isRectified` says that it does so at 0.
Expr scaleDown(const Expr &x, const Multiplier &multiplier, bool isRectified = false);

/// The same while compiling, for the parts of a multiplier from 0 to below 1.
int32_t timesFraction(int32_t x, std::pair<int32_t, int32_t> parts);

/// The two parts of `Multiplier::of`.
std::pair<int32_t, int32_t> splitMultiplier(double real);

} // namespace tfaot
