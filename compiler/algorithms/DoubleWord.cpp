#include "compiler/algorithms/DoubleWord.h"

#include "compiler/algorithms/ScalarMath.h"
#include "dialects/expr/Floats.h"

using namespace tfaot;

DoubleWord DoubleWord::sumOf(const Expr &a, const Expr &b) {
  Expr sum = a + b;
  Expr fromB = sum - a;
  Expr fromA = sum - fromB;
  Expr lostOfA = a - fromA;
  return {sum, lostOfA + (b - fromB)};
}

/// The same in fewer steps, where `a` has the greater magnitude.
static DoubleWord fastTwoSum(const Expr &a, const Expr &b) {
  Expr sum = a + b;
  return {sum, b - (sum - a)};
}

DoubleWord DoubleWord::fromFloat64(const Expr &x) {
  Expr high = convert(x, DType::Float32);
  return {high, (x - high.like(x)).like(high)};
}

DoubleWord tfaot::operator+(const DoubleWord &a, const DoubleWord &b) {
  DoubleWord sum = DoubleWord::sumOf(a.high, b.high);
  return fastTwoSum(sum.high, sum.low + a.low + b.low);
}

DoubleWord tfaot::operator-(const DoubleWord &a, const DoubleWord &b) {
  return a + DoubleWord{-b.high, -b.low};
}

DoubleWord tfaot::operator*(const DoubleWord &a, const DoubleWord &b) {
  Expr a1 = elementary::highHalf(a.high);
  Expr b1 = elementary::highHalf(b.high);
  Expr a2 = a.high - a1;
  Expr b2 = b.high - b1;
  Expr middle = a1 * b2;
  DoubleWord cross = DoubleWord::sumOf(middle, a2 * b1);
  Expr minimum = mulAdd(a.high, b.low, mulAdd(a.low, b.high, a2 * b2));
  return DoubleWord{a1 * b1, minimum} + cross;
}

DoubleWord tfaot::addCompensated(const DoubleWord &total, const Expr &term) {
  DoubleWord sum = fastTwoSum(total.high, term + total.low);
  return {sum.high, select(isFinite(sum.high), sum.low, 0)};
}
