// Double-word arithmetic (Dekker, 1971): a number is the sum of two floats, and has about twice the
// digits of one. It stands in for float64, which some devices lack. No result depends on whether
// multiply-adds are fused.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot {

struct DoubleWord {
  /// Splits a float64 into two float32.
  static DoubleWord fromFloat64(const Expr &x);
  /// The exact sum, by Knuth's method.
  static DoubleWord sumOf(const Expr &a, const Expr &b);
  static DoubleWord exactly(const Expr &x) { return {x, Expr(0).like(x)}; }

  /// `high` is the number, rounded.
  Expr high, low;
};

/// The error of a sum is relative to its operands, which must be finite.
DoubleWord operator+(const DoubleWord &a, const DoubleWord &b);
DoubleWord operator-(const DoubleWord &a, const DoubleWord &b);
DoubleWord operator*(const DoubleWord &a, const DoubleWord &b);

/// A step of Kahan's compensated summation, whose error does not grow with the number of terms.
/// Infinities and NaN add up as usual.
DoubleWord addCompensated(const DoubleWord &total, const Expr &term);

} // namespace tfaot
