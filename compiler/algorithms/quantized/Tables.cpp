#include "compiler/algorithms/quantized/Tables.h"

#include "compiler/algorithms/ScalarMath.h"

using namespace mlir;
using namespace tfaot;

constexpr int32_t kByteValues = 256;

static int32_t lowestByte(const Tensor &x) { return isUnsigned(x.dtype()) ? 0 : INT8_MIN; }

static Tensor readTable(const Tensor &x, const Tensor &table) {
  return mapUnary(x, [&](const Expr &q) { return table(Index::of(asInt32(q) - lowestByte(x))); });
}

Tensor tfaot::lookUp(const Tensor &x, DType result, function_ref<int32_t(int32_t)> function) {
  auto entries =
      llvm::map_to_vector(llvm::seq(lowestByte(x), lowestByte(x) + kByteValues), function);
  return readTable(x, constantVector(entries, result));
}

Tensor tfaot::lookUpFormula(const Tensor &x, function_ref<Expr(Expr)> formula) {
  auto bytes = llvm::to_vector(llvm::seq(lowestByte(x), lowestByte(x) + kByteValues));
  return readTable(x, mapUnary(constantVector(bytes), formula));
}

/// An interpolated table has a sample at every 2^7th input.
constexpr int kStepBits = 7;
constexpr int kSteps = 1 << (16 - kStepBits);

/// Each sample is moved by half of the error at the middle of its step.
template <typename Real>
InterpolatedTable InterpolatedTable::sample(function_ref<Real(Real)> function, Real inputScale,
                                            int32_t inputZeroPoint, Real outputScale) {
  Real first = inputScale * static_cast<Real>(INT16_MIN - inputZeroPoint);
  Real last = inputScale * static_cast<Real>(INT16_MAX - inputZeroPoint);
  Real step = (last - first) / kSteps;
  Real factor = Real{1 << 16} / (outputScale * INT16_MAX - outputScale * INT16_MIN);
  auto at = [&](Real x) { return function(x) * factor; };
  auto saturated = [](Real y) {
    return static_cast<int32_t>(std::fmin(std::fmax(y, INT16_MIN), INT16_MAX));
  };
  SmallVector<int32_t> samples;
  for (int number = 0; number < kSteps; ++number) {
    Real x = first + static_cast<Real>(number) * step;
    Real y = std::round(at(x));
    Real interpolated = std::round((at(first + static_cast<Real>(number + 1) * step) + y) / 2);
    samples.push_back(saturated(y - std::round((interpolated - std::round(at(x + step / 2))) / 2)));
  }
  samples.push_back(saturated(std::round(at(last))));
  return {constantVector(samples, DType::Int16)};
}

template InterpolatedTable InterpolatedTable::sample(function_ref<double(double)>, double, int32_t,
                                                     double);

Expr InterpolatedTable::operator()(const Expr &x) const {
  auto wrapped = [](const Expr &y) { return asInt32(convert(y, DType::Int16)); };
  Index step = Index::of((x >> kStepBits) + kSteps / 2);
  Expr base = asInt32(samples(step));
  Expr slope = wrapped(asInt32(samples(step + 1)) - base);
  Expr offset = x & ((1 << kStepBits) - 1);
  return wrapped(base + ((slope * offset + (1 << (kStepBits - 1))) >> kStepBits));
}

Tensor tfaot::applyByTable(const Tensor &x, const Quantization &from, const Quantization &to,
                           function_ref<float(float)> function) {
  if (x.dtype() == DType::Int16) {
    auto table = InterpolatedTable::sample(function, from.scale, from.zeroPoint, to.scale);
    return mapUnary(x, [&](const Expr &q) { return convert(table(asInt32(q)), DType::Int16); });
  }
  return lookUp(x, to.dtype, [&](int32_t q) {
    float y = function(from.scale * static_cast<float>(q - from.zeroPoint));
    double steps = std::round(y * (1 / to.scale));
    return static_cast<int32_t>(
        std::fmin(std::fmax(steps + to.zeroPoint, to.lowest()), to.highest()));
  });
}

namespace {

/// Holds 2^16 sigmoid(k / 24) for k up to 255. It serves tanh too, which is 2 sigmoid(2x) - 1.
class SigmoidTable {
public:
  /// A scale close to 2^-12, or up to `maxShift` powers of two more, is taken to be exactly that.
  SigmoidTable(float scale, int maxShift) : table(constantVector(samples(), DType::UInt16)) {
    int power = powerOfTwoNear(scale).value_or(0);
    bool isExact = power >= -kFractionBits && power <= maxShift - kFractionBits;
    double factor = 3 * std::ldexp(isExact ? std::ldexp(1.0, power) : scale, kFractionBits);
    while (std::ldexp(factor, shift) <= INT16_MAX / 2.0 && shift <= 30)
      ++shift;
    multiplier = static_cast<int32_t>(std::min<double>(std::ldexp(factor, shift), INT32_MAX));
  }

  /// In units of 1 / (3 * 2^12).
  Expr rescaled(const Expr &q) const {
    return (asInt32(q) * multiplier + (int64_t{1} << shift >> 1)) >> shift;
  }

  /// Interpolates with the low `bits` of the magnitude of `x`. The result has that many more.
  Expr at(const Expr &x, int bits, int32_t beyond) const {
    Expr magnitude = abs(x) & INT32_MAX;
    Expr entry = magnitude >> bits;
    Index below = Index::of(min(entry, kLast - 1));
    Expr base = asInt32(table(below));
    Expr rise = (asInt32(table(below + 1)) - base) * (magnitude & ((1 << bits) - 1));
    return select(entry >= kLast, beyond, (base << bits) + rise);
  }

private:
  static constexpr int kFractionBits = 12;
  static constexpr int kLast = 255;

  static SmallVector<int32_t> samples() {
    auto exact = [](double k) { return 65536 / (1 + std::exp(-k / 24)); };
    SmallVector<int32_t> values;
    for (int k = 0; k < kLast; ++k) {
      double sag = exact(k + 0.5) - (exact(k) + exact(k + 1)) / 2;
      values.push_back(std::min<int32_t>(UINT16_MAX, std::lround(exact(k) + sag / 2)));
    }
    values.push_back(UINT16_MAX);
    return values;
  }

  Tensor table;
  int32_t multiplier;
  int shift = 0;
};

} // namespace

Tensor tfaot::sigmoidOfInt16(const Tensor &x, float scale) {
  SigmoidTable table(scale, /*maxShift=*/0);
  return mapUnary(x, [&](const Expr &q) {
    Expr argument = table.rescaled(q);
    Expr upper = table.at(argument, 9, INT16_MAX << 10);
    Expr value = select(argument >= 0, upper, (1 << 25) - 1 - upper);
    return convert((value + (1 << 9)) >> 10, DType::Int16);
  });
}

Tensor tfaot::tanhOfInt16(const Tensor &x, float scale) {
  SigmoidTable table(scale, /*maxShift=*/1);
  return mapUnary(x, [&](const Expr &q) {
    Expr argument = table.rescaled(q);
    Expr magnitude = table.at(argument, 8, UINT16_MAX << 8) - (1 << 23);
    Expr value = select(argument >= 0, magnitude, -1 - magnitude);
    return convert((value + (1 << 7)) >> 8, DType::Int16);
  });
}
