#include "dialects/expr/Floats.h"
#include "targets/math/Elementary.h"

#include <numbers>

using namespace tfaot;
using namespace tfaot::elementary;

/// (e^r - 1) / r on |r| <= 0.35, with the first term held at 1. Errors: 1e-8 and 2e-17.
static const Fit kExpm1OverR = {
    .f32 = {1, 0.49999997, 0.16666539, 0.041667223, 0.00836717244, 0.00138823537},
    .f64 = {1, 0.5000000000000006, 0.16666666666666582, 0.04166666666656952, 0.008333333333394097,
            0.0013888888934119191, 0.00019841269711687366, 2.480150202863784e-05,
            2.755741100836096e-06, 2.7627385424246363e-07, 2.505382190320326e-08}};

namespace {
/// x = n ln 2 + r, with n whole and |r| <= ln 2 / 2.
struct Reduced {
  /// The low bits hold n plus the offset that was asked for; a shift discards the others.
  Expr exponent;
  Expr r;
};
} // namespace

/// Reduces high + low; `low` need not exist. Adding a large number rounds to a whole one and leaves
/// it in the low bits, so there is no conversion that a NaN could make undefined.
static Reduced reduce(const Expr &high, const Expr &low, int64_t offset) {
  double shifter = 1.5 * Format(high).wholeFrom() + static_cast<double>(offset);
  Expr shifted = mulAdd(low.exists() ? high + low : high, std::numbers::log2e, shifter);
  Expr n = shifted - shifter;
  Expr r = mulAdd(n, -kLn2High, high);
  r = low.exists() ? r + mulAdd(n, -kLn2Low, low) : mulAdd(n, -kLn2Low, r);
  return {Expr(bitsOf(shifted).value(), /*isUnsigned=*/true), r};
}

/// 2^n as two factors, given n plus twice the bias. Each is a normal number even where 2^n is not,
/// so multiplying by them overflows and underflows just as the true result does.
static std::pair<Expr, Expr> factorsOfPower(const Format &format, const Expr &exponent) {
  Expr half = exponent >> 1;
  return {format.powerOfTwo(half), format.powerOfTwo(exponent - half)};
}

/// Beyond the bias, e^x is long since 0 or infinite.
static Expr clampExponent(const Expr &x) {
  Format format(x);
  return clamp(x, -format.bias, format.bias);
}

Expr elementary::expOfSum(const Expr &high, const Expr &low) {
  Format format(high);
  auto [exponent, r] = reduce(high, low, 2 * format.bias);
  auto [first, second] = factorsOfPower(format, exponent);
  return mulAdd(r, kExpm1OverR(r), 1) * first * second;
}

Expr elementary::exp(const Expr &x) { return expOfSum(clampExponent(x), {}); }

Expr elementary::expBesideOne(const Expr &x) {
  // In this range 2^(n - 1) is a normal number, and at its top the product overflows as it should.
  Format format(x);
  auto bias = static_cast<double>(format.bias);
  Expr bounded = clamp(x, (3 - bias) * std::numbers::ln2, (bias + 1.25) * std::numbers::ln2);
  auto [exponent, r] = reduce(bounded, {}, format.bias - 1);
  return mulAdd(r + r, kExpm1OverR(r), 2) * format.powerOfTwo(exponent);
}

Expr elementary::expm1(const Expr &x) {
  Format format(x);
  auto [exponent, r] = reduce(clampExponent(x), {}, 2 * format.bias);
  auto [first, second] = factorsOfPower(format, exponent);
  // 2^n (e^r - 1) + (2^n - 1), with the second factor of 2^n taken out.
  Expr scaled = mulAdd(first * r, kExpm1OverR(r), first - 1 / second);
  return copySign(scaled * second, x);
}

Expr elementary::tanh(const Expr &x) {
  Format format(x);
  // From here on, 1 - tanh |x| = 2 / (e^2|x| + 1) is under half an ulp.
  double saturation = static_cast<double>(format.fractionBits + 3) * std::numbers::ln2;
  Expr twice = 2 * abs(x);
  auto [exponent, r] = reduce(twice, {}, format.bias);
  Expr power = format.powerOfTwo(exponent);
  Expr lessOne = mulAdd(power * r, kExpm1OverR(r), power - 1);
  return copySign(select(twice > saturation, 1, lessOne / (lessOne + 2)), x);
}
