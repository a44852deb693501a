// 64-bit integers, computed in pairs of words.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot::vulkan {

struct WideInteger {
  /// Extends a word by its sign, if it has one.
  static WideInteger extend(const Expr &x);
  /// Rounds toward zero. The result must be in range.
  static WideInteger fromFloat(const Expr &x);

  Expr toFloat(mlir::Type real, bool isSigned) const;
  Expr isNegative() const;
  Expr equals(const WideInteger &other) const;
  Expr isBelow(const WideInteger &other, bool isSigned) const;
  Expr leadingZeros() const;

  WideInteger shiftLeft(const Expr &amount) const;
  WideInteger shiftRight(const Expr &amount, bool isSigned) const;
  WideInteger negatedIf(const Expr &condition) const;
  /// The quotient, rounded toward zero, and the remainder.
  std::pair<WideInteger, WideInteger> divide(const WideInteger &divisor, bool isSigned) const;

  /// Both are unsigned, and may be vectors.
  Expr low, high;
};

WideInteger operator+(const WideInteger &a, const WideInteger &b);
WideInteger operator-(const WideInteger &a, const WideInteger &b);
WideInteger operator*(const WideInteger &a, const WideInteger &b);
WideInteger select(const Expr &condition, const WideInteger &a, const WideInteger &b);

} // namespace tfaot::vulkan
