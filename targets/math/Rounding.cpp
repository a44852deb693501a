#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"
#include "targets/math/Elementary.h"

using namespace tfaot;
using namespace tfaot::elementary;

/// Rounds a magnitude to even, by adding a number so large that the sum has no fraction.
static Expr nearestWhole(const Expr &a) {
  double shifter = Format(a).wholeFrom();
  return select(a < shifter, (a + shifter) - shifter, a);
}

static Expr wholeBelow(const Expr &x, const Expr &nearest) {
  return select(nearest > x, nearest - 1, nearest);
}

Expr elementary::roundEven(const Expr &x) { return copySign(nearestWhole(abs(x)), x); }

Expr elementary::floor(const Expr &x) { return wholeBelow(x, roundEven(x)); }

Expr elementary::ceil(const Expr &x) { return -floor(-x); }

Expr elementary::trunc(const Expr &x) {
  Expr a = abs(x);
  return copySign(wholeBelow(a, nearestWhole(a)), x);
}

/// (dividend << shift) % divisor, by long division, `stride` bits at a time.
static Expr shiftedRemainder(const Expr &dividend, const Expr &shift, const Expr &divisor,
                             int64_t stride) {
  auto bitsLeft = [](Carried state) { return anyLane(state[1] != 0); };
  auto divide = [&](Carried state) -> Exprs {
    Expr step = min(state[1], stride);
    return {(state[0] << step) % divisor, state[1] - step};
  };
  return whileLoop({dividend % divisor, shift}, bitsLeft, divide)[0];
}

Expr elementary::fmod(const Expr &x, const Expr &y) {
  Format format(x);
  Expr a = abs(x), b = abs(y);
  Unpacked dividend = unpack(a), divisor = unpack(b);
  Expr shift = max(dividend.biased, divisor.biased) - divisor.biased;
  int64_t spareBits = format.width - format.fractionBits - 1;
  Expr units =
      shiftedRemainder(dividend.significand, shift, max(divisor.significand, 1), spareBits);
  Expr remainder = units.to(units.elementType(), /*isUnsigned=*/false).like(x) *
                   (1 / format.wholeFrom()) * format.powerOfTwo(divisor.biased);
  Expr isDefined = (a < kInfinity) & (b > 0);
  return select(isDefined, select(a < b, x, copySign(remainder, x)), kNaN);
}
