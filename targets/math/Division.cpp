// Correctly rounded division and square root, for targets whose own may be a few ulps off and that
// promise no fused multiply-add. The target's result is corrected by its remainder. That is small,
// so integers hold it exactly although its terms wrap around. Denormals count as zero.

#include "dialects/expr/Floats.h"
#include "targets/math/Elementary.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::elementary;

/// Newton's steps, since a float64 may be no more precise than a float32.
static int refinementsOf(const Format &format) { return format.isSingle ? 0 : 2; }

namespace {

/// The magnitude of a float, taken apart.
struct Fields {
  explicit Fields(const Expr &x)
      : format(x), one(int64_t{1} << format.fractionBits), special(2 * format.bias + 1),
        biased((bitsOf(x) >> format.fractionBits) & special), fraction(bitsOf(x) & (one - 1)) {}

  Expr isZero() const { return biased == 0; }
  Expr isSpecial() const { return biased == special; }
  Expr significand() const { return fraction | one; }
  /// The significand as a float from 1 to 2, times 2^exponent.
  Expr scaled(const Expr &exponent) const {
    return (fraction | ((exponent + format.bias) << format.fractionBits)).bitsAs(format.real);
  }
  /// The integer significand of an estimate of a number from 1 to 2.
  Expr significandOf(const Expr &estimate) const {
    return bitsOf(clamp(estimate, 1, 2)) - ((format.bias - 1) << format.fractionBits);
  }
  /// The nearest integer to a small quotient.
  Expr roundedRatio(const Expr &a, const Expr &b) const {
    Expr ratio = apply<math::RoundEvenOp>(a.to(format.real) / b.to(format.real));
    return ratio.to(builder().getI32Type()).like(a);
  }
  /// A significand that was rounded up to 2 carries into the exponent.
  Expr assemble(const Expr &exponent, const Expr &digits) const {
    return (((exponent - 1) << format.fractionBits) + digits).bitsAs(format.real);
  }

  Format format;
  int64_t one, special;
  Expr biased, fraction;
};

} // namespace

Expr elementary::divide(const Expr &x, const Expr &y) {
  Fields a(x), b(y);
  Expr shift = (a.fraction < b.fraction).like(a.fraction);
  Expr top = a.scaled(shift), bottom = b.scaled(Expr(0).like(shift));
  Expr estimate = top / bottom;
  for (int step = 0; step < refinementsOf(a.format); ++step)
    estimate = estimate + (top - estimate * bottom) / bottom;

  Expr divisor = b.significand();
  Expr quotient = a.significandOf(estimate);
  Expr remainder = (a.significand() << (shift + a.format.fractionBits)) - quotient * divisor;
  Expr correction = a.roundedRatio(remainder, divisor);
  Expr twice = 2 * (remainder - correction * divisor);
  quotient = quotient + correction + (twice > divisor).like(twice) - (twice < -divisor).like(twice);

  Expr exponent = a.biased - b.biased - shift + a.format.bias;
  Expr isHuge = a.isSpecial() | b.isZero(), isTiny = a.isZero() | b.isSpecial();
  Expr size = select(exponent < 1, 0, a.assemble(exponent, quotient));
  size = select(isTiny, 0, select(isHuge | (exponent >= a.special), kInfinity, size));
  Expr sign = (bitsOf(x) ^ bitsOf(y)).bitsAs(a.format.real);
  return select(isNaN(x) | isNaN(y) | (isHuge & isTiny), kNaN, copySign(size, sign));
}

Expr elementary::sqrt(const Expr &x) {
  Fields a(x);
  Expr exponent = a.biased + a.format.bias;
  Expr shift = exponent & 1;
  Expr square = a.scaled(shift);
  Expr estimate = apply<math::SqrtOp>(square);
  for (int step = 0; step < refinementsOf(a.format); ++step)
    estimate = estimate + (square - estimate * estimate) / (2 * estimate);

  Expr wanted = a.significand() << (shift + a.format.fractionBits);
  Expr root = a.significandOf(estimate);
  root = root + a.roundedRatio(wanted - root * root, 2 * root);
  // (root ± 1/2)^2 = root^2 ± root + 1/4
  Expr remainder = wanted - root * root;
  root = root + (remainder > root).like(root) - (remainder <= -root).like(root);

  Expr size = select(a.isSpecial(), x, a.assemble(exponent >> 1, root));
  return select(a.isZero(), copySign(Expr(0).like(x).splat(x.lanes()), x),
                select(bitsOf(x) < 0, kNaN, size));
}
