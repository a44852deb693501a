#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"
#include "targets/math/Elementary.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using namespace tfaot::elementary;

/// (sin r - r) / r^3 in r^2, on r^2 <= 0.62. Errors: 4e-9 and 4e-18.
static const Fit kSinTail = {.f32 = {-0.166666538, 0.00833214913, -0.000195136236},
                             .f64 = {-0.1666666666666663, 0.008333333333321829,
                                     -0.0001984126982934891, 2.7557313535097354e-06,
                                     -2.505073384266155e-08, 1.5895400978550393e-10}};
/// (cos r - 1) / r^2 in r^2, on r^2 <= 0.62. Errors: 7e-11 and 4e-20.
static const Fit kCosTail = {.f32 = {-0.5, 0.0416666195, -0.00138866587, 2.43814084e-05},
                             .f64 = {-0.5, 0.04166666666666646, -0.0013888888888861299,
                                     2.480158728373108e-05, -2.7557313022473346e-07,
                                     2.0875570015443574e-09, -1.1352678698011069e-11}};

/// pi / 2 as a sum. All parts but the last have 12 bits, or 33, so their products with a whole
/// number below the limit are exact.
constexpr double kHalfPiF32[] = {0x1.922p+0, -0x1.2aep-18, -0x1.deap-31, 6.223372171896613e-14};
constexpr double kHalfPiF64[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 2.0222662487959506e-21};
constexpr double kModerateLimitF32 = 0x1p12, kModerateLimitF64 = 0x1p20;

/// Few enough that a sum of three products of digits fits in an i64.
constexpr int64_t kDigitBits = 28;
/// The digits of 2 / pi after the point, as far as the largest f64 needs them.
constexpr int64_t kTwoOverPi[] = {0xa2f9836, 0xe4e4415, 0x29fc275, 0x7d1f534, 0xddc0db6, 0x295993c,
                                  0x439041f, 0xe5163ab, 0xdebbc56, 0x1b7246e, 0x3a424dd, 0x2e00649,
                                  0x2eea09d, 0x1921cfe, 0x1deb1cb, 0x129a73e, 0xe88235f, 0x52ebb44,
                                  0x84e99c7, 0x026b45f, 0x7e41399, 0x1d63983, 0x5339f49, 0xc845f8b,
                                  0xbdf9283, 0xb1ff897, 0xffde059, 0x80fef2f, 0x118b5a0, 0xa6d1f6d,
                                  0x367ecf2, 0x7cb09b7, 0x4f463f6, 0x69e5fea, 0x2d7527b, 0xac7ebe5,
                                  0xf17b3d0, 0x739f78a, 0x5292ea6, 0xbfb5fb1, 0x1f8d5d0};
/// Above the limits, the last bit of a significand is at most this many digits after the point.
constexpr int64_t kFractionDigits = 2;

// Each reduction returns {n, r} with a = n pi / 2 + r and |r| <= pi / 4. Only the two low bits of
// the integer n mean anything.

/// Cody and Waite's reduction.
static Exprs reduceModerate(const Expr &a) {
  Format format(a);
  double shifter = 1.5 * format.wholeFrom();
  Expr shifted = mulAdd(a, 2 / std::numbers::pi, shifter);
  Expr n = shifted - shifter;
  Expr r = a;
  for (double part : format.isSingle ? ArrayRef(kHalfPiF32) : ArrayRef(kHalfPiF64))
    r = mulAdd(n, -part, r);
  return {bitsOf(shifted), r};
}

/// `count` digits of 2 / pi, from the one at `first` <= `limit`; the units are at
/// `kFractionDigits`. A barrel shifter of selects stands in for a table in memory.
static Exprs digitsOfTwoOverPi(const Expr &first, int64_t limit, int64_t count) {
  Exprs digits(kFractionDigits + 1, Expr(0).like(first));
  for (int64_t digit : kTwoOverPi)
    digits.push_back(Expr(digit).like(first));
  digits.truncate(limit + count);
  for (int64_t step = int64_t{1} << llvm::Log2_64(limit); step > 0; step /= 2) {
    Expr moves = (first & step) != 0;
    for (int64_t i = 0; i < step - 1 + count && i + step < std::ssize(digits); ++i)
      digits[i] = select(moves, digits[i + step], digits[i]);
  }
  digits.truncate(count);
  return digits;
}

/// The digits of significand << shift, lowest first.
static Exprs shiftedDigits(const Expr &significand, const Expr &shift, int64_t count) {
  constexpr int64_t kMask = (int64_t{1} << kDigitBits) - 1;
  Exprs digits = {(significand << shift) & kMask};
  for (int64_t i : llvm::seq<int64_t>(1, count))
    digits.push_back((significand >> (i * kDigitBits - shift)) & kMask);
  return digits;
}

/// Payne and Hanek's reduction: a long multiplication by 2 / pi, of only those columns that are
/// neither multiples of 4 nor too small to matter.
static Exprs reduceHuge(const Expr &a) {
  Format format(a);
  Type i32 = builder().getI32Type(), i64 = builder().getI64Type();
  // The columns reach 25 bits, or 50, past the closest that a float comes to a multiple of pi / 2.
  int64_t length = format.isSingle ? 2 : 3;
  int64_t columns = 2 * length;

  auto [significand, biased] = unpack(a);
  int64_t offset = kFractionDigits * kDigitBits - format.bias - format.fractionBits;
  Expr position = max(biased.to(i32) + offset, 0);
  Exprs digits = shiftedDigits(significand.to(i64), (position % kDigitBits).to(i64), length);
  Exprs factor = digitsOfTwoOverPi(position / kDigitBits, (2 * format.bias + offset) / kDigitBits,
                                   length + columns - 1);
  auto column = [&](int64_t place, Expr sum) {
    for (auto [i, digit] : llvm::enumerate(digits))
      sum = sum + digit * factor[place + i].to(i64);
    return sum;
  };

  // Carries are rounded to nearest, so digits have signs and a fraction near 1 never cancels.
  Expr carry = 0, fraction = 0;
  for (int64_t place = columns - 1; place > 0; --place) {
    Expr sum = column(place, carry);
    carry = (sum + (1 << (kDigitBits - 1))) >> kDigitBits;
    Expr digit = (sum - (carry << kDigitBits)).to(i32).like(a);
    fraction = (digit + fraction) * (1.0 / (1 << kDigitBits));
  }
  return {column(0, carry).to(biased.elementType()), fraction * (std::numbers::pi / 2)};
}

static Exprs reduce(const Expr &a) {
  Exprs moderate = reduceModerate(a);
  Expr isHuge =
      (a > (Format(a).isSingle ? kModerateLimitF32 : kModerateLimitF64)) & (a < kInfinity);
  auto mended = [&]() -> Exprs {
    Exprs huge = reduceHuge(a);
    return {select(isHuge, huge[0], moderate[0]), select(isHuge, huge[1], moderate[1])};
  };
  return ifElse(anyLane(isHuge), mended, [&] { return moderate; });
}

/// sin(n pi / 2 + r)
static Expr sinInQuadrant(const Expr &n, const Expr &r) {
  Expr square = r * r;
  Expr sine = mulAdd(r * square, kSinTail(square), r);
  Expr cosine = mulAdd(square, kCosTail(square), 1);
  Expr value = select((n & 1) == 0, sine, cosine);
  return select((n & 2) == 0, value, -value);
}

Expr elementary::sin(const Expr &x) {
  Exprs reduced = reduce(abs(x));
  Expr value = sinInQuadrant(reduced[0], reduced[1]);
  return select(bitsOf(x) < 0, -value, value);
}

Expr elementary::cos(const Expr &x) {
  Exprs reduced = reduce(abs(x));
  return sinInQuadrant(reduced[0] + 1, reduced[1]);
}
