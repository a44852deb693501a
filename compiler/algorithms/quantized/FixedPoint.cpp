#include "compiler/algorithms/quantized/FixedPoint.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using std::numbers::sqrt2;

static int bitWidth(const Expr &x) {
  return static_cast<int>(x.elementType().getIntOrFloatBitWidth());
}

static Expr twiceAsWide(const Expr &x) { return x.to(builder().getIntegerType(2 * bitWidth(x))); }

static Expr saturateLike(const Expr &x, const Expr &narrow) {
  Type type = narrow.elementType();
  bool isUnsigned = narrow.isUnsigned();
  return clamp(x, lowest(type, isUnsigned).like(x), highest(type, isUnsigned).like(x)).like(narrow);
}

Expr tfaot::asInt32(const Expr &x) { return convert(x, DType::Int32); }

Expr tfaot::saturate(const Expr &x, DType dtype) { return saturateLike(x, convert(0, dtype)); }

Expr tfaot::leadingZeros(const Expr &x) { return apply<math::CountLeadingZerosOp>(x); }

Expr tfaot::roundingHighProduct(const Expr &a, const Expr &b) {
  int shift = bitWidth(a) - 1;
  return ((twiceAsWide(a) * twiceAsWide(b) + (int64_t{1} << (shift - 1))) >> shift).like(a);
}

Expr tfaot::roundingShiftRight(const Expr &x, const Expr &amount) {
  Expr shift = amount.like(x);
  Expr mask = (1 << shift) - 1;
  Expr half = (mask >> 1) + (x < 0).like(x);
  return (x >> shift) + ((x & mask) > half).like(x);
}

Expr tfaot::saturatingShiftLeft(const Expr &x, const Expr &amount) {
  Expr wide = twiceAsWide(x);
  return saturateLike(wide << amount.like(wide), x);
}

Expr tfaot::roundingQuotient(const Expr &a, const Expr &b) {
  return select(a > 0, a + b / 2, a - b / 2) / b;
}

int Fixed::fractionBits() const { return bitWidth(raw) - 1 - integerBits; }

Fixed Fixed::constant(double value) const {
  int64_t nearest = std::llround(std::ldexp(value, fractionBits()));
  return {Expr(std::min(nearest, llvm::maxIntN(bitWidth(raw)))).like(raw), integerBits};
}

Fixed Fixed::withIntegerBits(int bits) const {
  return {bits < integerBits ? saturatingShiftLeft(raw, integerBits - bits)
                             : roundingShiftRight(raw, bits - integerBits),
          bits};
}

Fixed tfaot::operator+(const Fixed &a, const Fixed &b) { return {a.raw + b.raw, a.integerBits}; }
Fixed tfaot::operator-(const Fixed &a, const Fixed &b) { return {a.raw - b.raw, a.integerBits}; }
Fixed tfaot::operator*(const Fixed &a, const Fixed &b) {
  return {roundingHighProduct(a.raw, b.raw), a.integerBits + b.integerBits};
}

static Fixed dividedByPowerOfTwo(const Fixed &x, int power) {
  return {roundingShiftRight(x.raw, power), x.integerBits};
}

static Fixed midpoint(const Fixed &a, const Fixed &b) {
  return {roundingShiftRight(twiceAsWide(a.raw) + twiceAsWide(b.raw), 1).like(a.raw),
          a.integerBits};
}

/// From -1/4 up to 0, by Taylor's series around -1/8.
static Fixed expNearZero(const Fixed &a) {
  Fixed x = a + a.constant(1.0 / 8);
  Fixed square = x * x;
  Fixed tail = (dividedByPowerOfTwo(square * square, 2) + square * x) * x.constant(1.0 / 3);
  Fixed centre = x.constant(std::exp(-1.0 / 8));
  Fixed change = centre * (x + dividedByPowerOfTwo(tail + square, 1));
  if (bitWidth(x.raw) == 32)
    return centre + change;
  return {saturateLike(twiceAsWide(centre.raw) + twiceAsWide(change.raw), x.raw), 0};
}

/// Each bit of the whole quarters in `x` contributes a constant factor.
Fixed tfaot::expOfNonPositive(const Fixed &x) {
  constexpr int kMaxIntegerBits = 5;
  Expr quarter = x.constant(0.25).raw;
  Fixed rest{(x.raw & (quarter - 1)) - quarter, x.integerBits};
  Expr quarters = rest.raw - x.raw;
  Fixed result = expNearZero(rest.withIntegerBits(0));
  for (int power = -2; power < std::min(x.integerBits, kMaxIntegerBits); ++power) {
    Expr isSet = (quarters & (int64_t{1} << (x.fractionBits() + power))) != 0;
    Fixed factor = result.constant(std::exp(-std::ldexp(1.0, power)));
    result.raw = select(isSet, (result * factor).raw, result.raw);
  }
  if (x.integerBits > kMaxIntegerBits)
    result.raw = select(x.raw < x.constant(-(1 << kMaxIntegerBits)).raw, 0, result.raw);
  return {select(x.raw == 0, result.constant(1).raw, result.raw), 0};
}

/// For `x` from 0 to 1, by Newton's method.
static Fixed twoOverOnePlus(const Fixed &x) {
  Fixed divisor = midpoint(x, x.constant(1));
  Fixed format{x.raw, 2};
  Fixed estimate = format.constant(48.0 / 17) + divisor * format.constant(-32.0 / 17);
  for (int step = 0; step < 3; ++step)
    estimate = estimate + (estimate * (format.constant(1) - divisor * estimate)).withIntegerBits(2);
  return estimate;
}

static Fixed oneOverOnePlus(const Fixed &x) {
  return Fixed{twoOverOnePlus(x).raw, 1}.withIntegerBits(0);
}

static Expr minusMagnitude(const Expr &x) { return select(x < 0, x, -x); }

Fixed tfaot::fixedSigmoid(const Fixed &x) {
  Fixed upper = oneOverOnePlus(expOfNonPositive({minusMagnitude(x.raw), x.integerBits}));
  Expr value = select(x.raw > 0, upper.raw, (upper.constant(1) - upper).raw);
  return {select(x.raw == 0, upper.constant(0.5).raw, value), 0};
}

Fixed tfaot::fixedTanh(const Fixed &x) {
  Fixed shifted = twoOverOnePlus(expOfNonPositive({minusMagnitude(x.raw), x.integerBits + 1}));
  Expr magnitude = (shifted - shifted.constant(1)).withIntegerBits(0).raw;
  return {select(x.raw == 0, 0, select(x.raw < 0, -magnitude, magnitude)), 0};
}

/// log(r) + log(2) / 4, for `r` from sqrt(1/2) to 1, by a Padé approximant.
static std::pair<Fixed, Fixed> logFraction(const Fixed &r) {
  double root = std::sqrt(sqrt2);
  Fixed centre = r.constant(1 / root);
  Fixed q = (r - centre) + (r - centre);
  Fixed square = q * q;
  Fixed numerator = q * r + q * square * r.constant(11 * root / 240);
  Fixed inner = r.constant(2 / root - root) + q + r.constant(root / 20) * square;
  return {numerator, oneOverOnePlus(midpoint(r, centre) * inner + r.constant(root / 4) * q)};
}

/// `x` is r * 2^power, where the power is whole in one of two normalizations, and a half in the
/// other.
Fixed tfaot::fixedLog(const Fixed &x, int integerBits) {
  Fixed z{x.raw, 0};
  Fixed rootOfHalf = z.constant(1 / sqrt2);
  Expr headroom = leadingZeros(z.raw) - 1;
  Expr otherHeadroom = leadingZeros((z * rootOfHalf).raw) - 1;
  Fixed normalized{z.raw << headroom, 0};
  auto [numerator, factor] = logFraction({min(saturatingShiftLeft((normalized * rootOfHalf).raw, 1),
                                              saturatingShiftLeft(z.raw, otherHeadroom)),
                                          0});
  Fixed power{x.raw, integerBits + 1};
  Expr quarter = power.constant(0.25).raw;
  power.raw = max(((x.integerBits - 1 - headroom) << power.fractionBits()) + quarter,
                  ((x.integerBits - otherHeadroom) << power.fractionBits()) - quarter);
  Fixed sum =
      power * z.constant(std::numbers::ln2) + numerator.withIntegerBits(power.integerBits) * factor;
  return sum.withIntegerBits(integerBits);
}

std::pair<int32_t, int32_t> tfaot::splitMultiplier(double real) {
  int exponent = 0;
  int64_t mantissa = std::llround(std::ldexp(std::frexp(real, &exponent), 31));
  if (mantissa > INT32_MAX) {
    mantissa /= 2;
    ++exponent;
  }
  return exponent < -31 ? std::pair(0, 0) : std::pair(static_cast<int32_t>(mantissa), exponent);
}

int32_t tfaot::timesFraction(int32_t x, std::pair<int32_t, int32_t> parts) {
  auto [mantissa, exponent] = parts;
  int64_t high = ((int64_t{x} * mantissa) + (1 << 30)) >> 31;
  int64_t magnitude = (std::abs(high) + ((int64_t{1} << -exponent) / 2)) >> -exponent;
  return static_cast<int32_t>(high < 0 ? -magnitude : magnitude);
}

Multiplier Multiplier::of(double real) {
  auto [mantissa, exponent] = splitMultiplier(real);
  return {asInt32(mantissa), asInt32(exponent)};
}

Multiplier Multiplier::reciprocalOf(const Fixed &x) {
  Expr zeros = leadingZeros(x.raw);
  return {oneOverOnePlus({(x.raw << zeros) & INT32_MAX, 0}).raw, zeros - x.integerBits};
}

/// Newton's method, after a scaling by a power of 4 into the range from 2^27 to 2^29.
Multiplier Multiplier::inverseSquareRootOf(const Expr &x) {
  Expr pairs = ((leadingZeros(max(x, 2)) - 1) >> 1) - 1;
  Expr scaled = (x << 2 * max(pairs, 0)) >> 2 * max(-pairs, 0);
  Fixed half = dividedByPowerOfTwo({scaled >> 1, 3}, 1);
  Fixed estimate = half.constant(1);
  for (int step = 0; step < 5; ++step) {
    Fixed cube = (estimate * estimate * estimate).withIntegerBits(3);
    estimate = (half.constant(1.5) * estimate - half * cube).withIntegerBits(3);
  }
  Expr mantissa = (estimate * Fixed{x, 0}.constant(1 / sqrt2)).raw;
  Expr exponent = pairs - 11;
  return {select(x <= 1, INT32_MAX, mantissa << max(exponent, 0)),
          select(x <= 1, 0, min(exponent, 0))};
}

Expr Multiplier::shortMantissa() const { return min(((mantissa >> 15) + 1) >> 1, INT16_MAX); }

Expr tfaot::scaleDown(const Expr &x, const Multiplier &multiplier, bool isRectified) {
  return create<prim::RescaleOp>(x.value(), multiplier.mantissa.value(),
                                 (-multiplier.exponent).value(), isRectified)
      .getResult();
}

Expr tfaot::operator*(const Expr &x, const Multiplier &multiplier) {
  const auto &[mantissa, exponent] = multiplier;
  if (bitWidth(x) == 32 && mantissa.constant() >= 0 && exponent.constant().value_or(0) < 0)
    return scaleDown(x, multiplier);
  if (bitWidth(x) == 32 && mantissa.constant() == 1 << 30 && exponent.constant() == 0)
    return (x >> 1) + (x & 1);
  if (bitWidth(x) == 32)
    return roundingShiftRight(roundingHighProduct(x << max(exponent, 0), mantissa),
                              clamp(-exponent, 0, 31));
  Expr shift = max(15 - exponent, 1).like(x);
  return asInt32((x * multiplier.shortMantissa().like(x) + (1 << (shift - 1))) >> shift);
}
