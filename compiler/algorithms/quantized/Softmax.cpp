#include "compiler/algorithms/quantized/Softmax.h"

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/quantized/Tables.h"
#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// How far each element lies below the greatest of its row, as an unsigned number.
static Tensor gapsBelowMaximum(const Tensor &x) {
  Tensor maxima = reduce(Combiner::Max, x.shape().drop_back(), x.dim(-1),
                         [&](Indices row, Indices column) { return x(joined(row, column)); });
  DType dtype = x.dtype() == DType::Int16 ? DType::UInt16 : DType::UInt8;
  return map(x.shape(), [&](Indices i) { return convert(maxima(i.drop_back()) - x(i), dtype); });
}

/// Of int32 terms. It saturates where TensorFlow Lite would overflow.
static Tensor sumRows(const Tensor &x, function_ref<Expr(Expr)> term) {
  Tensor sums = reduce(Combiner::Add, x.shape().drop_back(), x.dim(-1), [&](Indices i, Indices k) {
    return convert(term(x(joined(i, k))), DType::Int64);
  });
  return mapUnary(sums, [](const Expr &sum) { return asInt32(clamp(sum, 1, INT32_MAX)); });
}

namespace {

/// What softmax and its logarithm start from.
struct ByteExponentials {
  static constexpr int kExponentBits = 5;
  static constexpr int kSumBits = 12;

  ByteExponentials(const Tensor &x, double scale)
      : step(std::min<double>(std::ldexp(scale, 31 - kExponentBits), INT32_MAX)),
        maxGap(((1 << kExponentBits) - 1) << (31 - kExponentBits) >>
               std::max(splitMultiplier(step).second, 0)),
        gaps(gapsBelowMaximum(x)),
        terms(lookUpFormula(gaps,
                            [&](const Expr &gap) {
                              return select(gap <= maxGap, expOfNonPositive(exponent(gap)).raw, 0);
                            })),
        sums(sumRows(terms, [](const Expr &term) {
          return Fixed{term, 0}.withIntegerBits(kSumBits).raw;
        })) {}

  Fixed exponent(const Expr &gap) const {
    return {-asInt32(gap) * Multiplier::of(step), kExponentBits};
  }

  /// What one step of the input adds to a raw exponent.
  double step;
  /// Beyond it, an exponent would overflow.
  int32_t maxGap;
  Tensor gaps, terms, sums;
};

} // namespace

Tensor tfaot::softmaxOfBytes(const Tensor &x, double scale, DType result) {
  ByteExponentials rows(x, scale);
  auto reciprocal = [](const Expr &sum) {
    return Multiplier::reciprocalOf({sum, ByteExponentials::kSumBits});
  };
  Tensor mantissas = mapUnary(rows.sums, [&](const Expr &sum) { return reciprocal(sum).mantissa; });
  Tensor exponents = mapUnary(rows.sums, [&](const Expr &sum) { return reciprocal(sum).exponent; });
  int bits = result == DType::Int16 ? 16 : 8;
  return map(x.shape(), [&](Indices i) {
    Multiplier share{mantissas(i.drop_back()), exponents(i.drop_back()) + (bits - 31)};
    // Less than half a step, for which TensorFlow Lite aborts.
    Expr steps = select(share.exponent < -31, 0, rows.terms(i) * share);
    return saturate(steps - (isUnsigned(result) ? 0 : 1 << (bits - 1)), result);
  });
}

Tensor tfaot::logSoftmaxOfBytes(const Tensor &x, double scale) {
  constexpr int kResultFractionBits = 4;
  ByteExponentials rows(x, scale);
  Tensor logs = mapUnary(rows.sums, [](const Expr &sum) {
    return fixedLog({sum, ByteExponentials::kSumBits}, ByteExponentials::kExponentBits).raw;
  });
  auto [mantissa, power] = splitMultiplier(rows.step);
  Multiplier toSteps = Multiplier::of(std::ldexp(1.0, 31 - power) / mantissa);
  Quantization result{x.dtype()};
  return map(x.shape(), [&](Indices i) {
    Expr gap = asInt32(rows.gaps(i));
    Expr log = logs(i.drop_back());
    Expr fits = (gap <= rows.maxGap) & (-gap > (log + INT32_MIN) * toSteps);
    Fixed exponent = rows.exponent(gap);
    Expr steps =
        roundingShiftRight(exponent.raw - log, exponent.fractionBits() - kResultFractionBits);
    return saturate(select(fits, steps + result.highest(), result.lowest()), x.dtype());
  });
}

Tensor tfaot::softmaxOfInt16(const Tensor &x, double scale) {
  constexpr double kSpan = UINT16_MAX;
  constexpr double kMaxExponent = 10;
  auto exponential = InterpolatedTable::sample<double>([](double y) { return std::exp(y); },
                                                       kMaxExponent / kSpan, INT16_MAX, 2 / kSpan);
  auto oneOverOnePlus = InterpolatedTable::sample<double>([](double y) { return 1 / (1 + y); },
                                                          1 / kSpan, INT16_MIN, 2 / kSpan);
  auto lookUpSaturated = [](const InterpolatedTable &table, const Expr &argument) {
    return table(clamp(argument, INT16_MIN, INT16_MAX));
  };
  Multiplier toTable = Multiplier::of(std::min<double>(scale / (kMaxExponent / kSpan), INT32_MAX));
  Tensor terms = mapUnary(gapsBelowMaximum(x), [&](const Expr &gap) {
    return lookUpSaturated(exponential, -asInt32(gap) * toTable + INT16_MAX);
  });
  Tensor sums = sumRows(terms, [](const Expr &term) { return term; });
  Tensor reciprocals = mapUnary(sums, [&](const Expr &sum) {
    // From 1 to 2, with 16 fraction bits.
    Expr normalized = (((sum << (leadingZeros(sum) - 1)) >> 13) + 1) >> 1;
    return lookUpSaturated(oneOverOnePlus, normalized - (1 << 16) + INT16_MIN);
  });
  return map(x.shape(), [&](Indices i) {
    Expr shift = 31 - leadingZeros(sums(i.drop_back()));
    Expr steps = roundingShiftRight(terms(i) * reciprocals(i.drop_back()), shift);
    return convert(clamp(steps, 0, INT16_MAX), DType::Int16);
  });
}
