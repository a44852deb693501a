#include "targets/vulkan/WideInteger.h"

#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"
#include "targets/vulkan/Shader.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace tfaot::vulkan {

constexpr int64_t kTopBit = kWordBits - 1;
constexpr double kWordRange = 0x1p32;

static Expr asSigned(const Expr &x) { return x.value(); }
static Expr zeroLike(const Expr &x) { return word(0).splat(x.lanes()); }
static Expr signWord(const Expr &x) { return word(asSigned(x) >> kTopBit); }

WideInteger WideInteger::extend(const Expr &x) {
  return {word(x), x.isUnsigned() ? zeroLike(x) : signWord(x)};
}

WideInteger WideInteger::fromFloat(const Expr &x) {
  Expr size = abs(x);
  Expr above = apply<mlir::math::FloorOp>(size * (1 / kWordRange));
  return WideInteger{word(size - above * kWordRange), word(above)}.negatedIf(x < 0);
}

Expr WideInteger::toFloat(mlir::Type real, bool isSigned) const {
  if (isSigned) {
    Expr size = negatedIf(isNegative()).toFloat(real, /*isSigned=*/false);
    return tfaot::select(isNegative(), -size, size);
  }
  if (real.isF64())
    return high.to(real) * kWordRange + low.to(real);
  // The leading word has bits to spare, so its last can stand for all that follow.
  Expr zeros = apply<mlir::math::CountLeadingZerosOp>(high);
  WideInteger normal = shiftLeft(zeros);
  Expr leading = (normal.high | word(normal.low != 0)).to(real);
  elementary::Format format(leading);
  return leading * format.powerOfTwo(format.bias + kWordBits - zeros);
}

Expr WideInteger::isNegative() const { return asSigned(high) < 0; }

Expr WideInteger::equals(const WideInteger &other) const {
  return (low == other.low) & (high == other.high);
}

Expr WideInteger::isBelow(const WideInteger &other, bool isSigned) const {
  Expr isHighBelow = isSigned ? asSigned(high) < asSigned(other.high) : high < other.high;
  return isHighBelow | ((high == other.high) & (low < other.low));
}

Expr WideInteger::leadingZeros() const {
  auto count = apply<mlir::math::CountLeadingZerosOp>;
  return tfaot::select(high == 0, count(low) + kWordBits, count(high));
}

/// What crosses between the words moves in two steps, since a shift by 32 is undefined.
WideInteger WideInteger::shiftLeft(const Expr &amount) const {
  Expr bits = amount & kTopBit;
  WideInteger near{low << bits, (high << bits) | (low >> 1 >> (kTopBit - bits))};
  return select((amount & kWordBits) == 0, near, {zeroLike(low), near.low});
}

WideInteger WideInteger::shiftRight(const Expr &amount, bool isSigned) const {
  Expr bits = amount & kTopBit;
  WideInteger near{(low >> bits) | (high << 1 << (kTopBit - bits)),
                   isSigned ? word(asSigned(high) >> asSigned(bits)) : high >> bits};
  return select((amount & kWordBits) == 0, near,
                {near.high, isSigned ? signWord(high) : zeroLike(high)});
}

WideInteger WideInteger::negatedIf(const Expr &condition) const {
  return select(condition, extend(zeroLike(low)) - *this, *this);
}

/// Restoring division, a bit at a time. The quotient's bits replace the dividend's as those leave.
static Exprs divideLong(const WideInteger &dividend, const WideInteger &divisor) {
  Expr zero = zeroLike(dividend.low);
  auto step = [&](Carried state) -> Exprs {
    WideInteger digits{state[0], state[1]}, rest{state[2], state[3]};
    Expr overflows = rest.isNegative();
    rest = rest + rest + WideInteger::extend(digits.high >> kTopBit);
    Expr fits = overflows | !rest.isBelow(divisor, /*isSigned=*/false);
    rest = select(fits, rest - divisor, rest);
    digits = digits + digits;
    return {digits.low | word(fits), digits.high, rest.low, rest.high, state[4] - 1};
  };
  Exprs state = whileLoop(
      {dividend.low, dividend.high, zero, zero, word(2 * kWordBits)},
      [](Carried now) { return now[4] != 0; }, step);
  state.pop_back();
  return state;
}

std::pair<WideInteger, WideInteger> WideInteger::divide(const WideInteger &divisor,
                                                        bool isSigned) const {
  if (isSigned) {
    auto [quotient, remainder] =
        negatedIf(isNegative()).divide(divisor.negatedIf(divisor.isNegative()), /*isSigned=*/false);
    return {quotient.negatedIf(isNegative() ^ divisor.isNegative()),
            remainder.negatedIf(isNegative())};
  }
  Exprs words = ifElse(
      elementary::anyLane((high | divisor.high) != 0), [&] { return divideLong(*this, divisor); },
      [&] { return Exprs{low / divisor.low, zeroLike(low), low % divisor.low, zeroLike(low)}; });
  return {{word(words[0]), word(words[1])}, {word(words[2]), word(words[3])}};
}

WideInteger operator+(const WideInteger &a, const WideInteger &b) {
  Expr low = a.low + b.low;
  return {low, a.high + b.high + word(low < a.low)};
}

WideInteger operator-(const WideInteger &a, const WideInteger &b) {
  return {a.low - b.low, a.high - b.high - word(a.low < b.low)};
}

WideInteger operator*(const WideInteger &a, const WideInteger &b) {
  auto product = create<mlir::arith::MulUIExtendedOp>(a.low.value(), b.low.value());
  return {word(product.getLow()), word(product.getHigh()) + a.low * b.high + a.high * b.low};
}

WideInteger select(const Expr &condition, const WideInteger &a, const WideInteger &b) {
  return {tfaot::select(condition, a.low, b.low), tfaot::select(condition, a.high, b.high)};
}

} // namespace tfaot::vulkan
