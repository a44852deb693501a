// With x = 2^n (1 + f) and s = f / (2 + f), log x = n ln 2 + 2 atanh s.

#include "dialects/expr/Floats.h"
#include "targets/math/Elementary.h"

#include <cmath>
#include <numbers>

using namespace tfaot;
using namespace tfaot::elementary;

/// (2 atanh s - 2s) / s^3 in s^2, on s^2 <= 0.0295. Errors: 8e-10 and 1e-18, which pow needs.
static const Fit kAtanhTail = {.f32 = {0.666667759, 0.399774432, 0.298745781},
                               .f64 = {0.6666666666666735, 0.3999999999940704, 0.28571428744252203,
                                       0.22222198366186305, 0.18183575847636613, 0.1531373726205643,
                                       0.1479926117395439}};

/// Past this, x^y is 0 or infinite for every |x| but 1. It is even, as C takes infinity to be.
constexpr double kHugeExponent = 0x1p64;

/// n and f, with 1 + f between sqrt(1/2) and sqrt(2). `x` must be positive and finite.
static std::pair<Expr, Expr> decompose(const Expr &x) {
  Format format(x);
  Expr isDenormal = x < std::ldexp(1.0, static_cast<int>(1 - format.bias));
  Expr bits = bitsOf(select(isDenormal, x * format.wholeFrom(), x));
  Expr n = (bits - bitsOf(format.constant(std::numbers::sqrt2 / 2))) >> format.fractionBits;
  Expr f = (bits - (n << format.fractionBits)).bitsAs(format.real) - 1;
  // Few targets convert vectors of i64.
  Expr whole = n.to(builder().getI32Type()).to(format.real);
  return {whole - select(isDenormal, format.constant(static_cast<double>(format.fractionBits)), 0),
          f};
}

static Expr logOfOrdinary(const Expr &x) {
  auto [n, f] = decompose(x);
  Expr s = f / (2 + f);
  Expr square = s * s;
  // 2s is f - sf, which keeps the rounding of s out of the leading term.
  Expr rest = mulAdd(s, mulAdd(square, kAtanhTail(square), -f), n * kLn2Low);
  return mulAdd(n, kLn2High, f + rest);
}

/// `ordinary` where x is positive and finite, and otherwise log x.
static Expr withEdges(const Expr &x, const Expr &ordinary) {
  Expr notPositive = select(x == 0, Format(x).constant(-kInfinity), kNaN);
  return select(x > 0, select(x < kInfinity, ordinary, x), notPositive);
}

Expr elementary::log(const Expr &x) { return withEdges(x, logOfOrdinary(x)); }

Expr elementary::log1p(const Expr &x) {
  Expr sum = 1 + x;
  Expr lostInSum = x - (sum - 1);
  return select(sum == 1, x, withEdges(sum, logOfOrdinary(sum) + lostInSum / sum));
}

/// log x as a high half and the rest, together some six bits better than a float: pow's exponential
/// turns the absolute error of y log x into a relative one.
static std::pair<Expr, Expr> preciseLog(const Expr &x) {
  auto [n, f] = decompose(x);
  Expr divisor = 2 + f;
  Expr divisorHigh = highHalf(divisor);
  Expr divisorLow = f - (divisorHigh - 2);
  Expr sHigh = highHalf(f / divisor);
  Expr sLow = (f - sHigh * divisorHigh - sHigh * divisorLow) / divisor;
  Expr s = sHigh + sLow;
  Expr square = s * s;

  Expr octaves = n * kLn2High;
  Expr rest = mulAdd(s * square, kAtanhTail(square), mulAdd(n, kLn2Low, 2 * sLow));
  Expr high = highHalf(octaves + 2 * sHigh + rest);
  return {high, octaves - high + 2 * sHigh + rest};
}

/// x^y for an `x` without a sign.
static Expr powOfMagnitude(const Expr &x, const Expr &y) {
  Format format(x);
  auto [logHigh, logLow] = preciseLog(x);
  Expr yHigh = highHalf(y);
  Expr high = yHigh * logHigh;
  Expr low = mulAdd(y - yHigh, logHigh, y * logLow);
  Expr isExtreme = (x == 0) | (x == kInfinity) | (abs(high) > format.bias);
  Expr extreme = select((x < 1) ^ (y < 0), 0, format.constant(kInfinity));
  return select(isExtreme, extreme, expOfSum(high, low));
}

static Expr isWhole(const Expr &x) { return roundEven(x) == x; }

Expr elementary::pow(const Expr &x, const Expr &y) {
  // Models write variances and GELU's cubic this way.
  if (y.floatConstant() == 2)
    return x * x;
  if (y.floatConstant() == 3)
    return x * x * x;
  Expr magnitude = powOfMagnitude(abs(x), clamp(y, -kHugeExponent, kHugeExponent));
  Expr isFraction = !isWhole(y);
  Expr power = select(isFraction | isWhole(y * 0.5), magnitude, copySign(magnitude, x));
  Expr isUndefined = isNaN(x) | isNaN(y) | (isFraction & (x < 0) & (x > -kInfinity));
  return select((x == 1) | (y == 0), 1, select(isUndefined, kNaN, power));
}
