// Floating-point arithmetic and comparison. An approximate instruction gives the best result that
// its specification allows, since NVIDIA does not publish the bits.

#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/FloatModifiers.h"

#include <functional>

namespace tfaot::simulator::ptx {

namespace {
/// What an instruction's modifiers say, besides its type and `.ftz`.
struct Mode {
  int rounding = FE_TONEAREST;
  bool saturates = false;
  bool mayBePair = false;
};
} // namespace

/// Replaces the `arity` operands in `rows` with flushed copies.
static void flushOperands(Instruction &in, Type type, Step::Rows &rows, size_t arity) {
  for (size_t i = 1; i <= arity; ++i) {
    Row operand = std::exchange(rows[i], in.scratch());
    emitFlush(in, type, rows[i], operand);
  }
}

/// Applies `emitOne` to each half of the operands of an `.f32x2` instruction.
static void emitPair(Instruction &in, size_t arity,
                     const std::function<void(Step::Rows)> &emitOne) {
  in.requireTarget(100);
  Step::Rows low = in.scalars(arity + 1), high = {in.scratch()};
  Row result = std::exchange(low[0], in.scratch());
  for (size_t i = 1; i <= arity; ++i)
    high[i] = in.derive([](uint64_t pair) { return pair >> 32; }, low[i]);
  emitOne(low);
  emitOne(high);
  in.compute([](uint32_t a, uint64_t b) { return b << 32 | a; }, {result, low[0], high[0]});
}

/// Emits `formula(T())`, a formula on the instruction's type, with all that its modifiers add.
static void emitFloat(Instruction &in, Mode mode, auto formula) {
  constexpr size_t arity = Lanewise<decltype(formula(0.0))>::arity;
  bool isPair = mode.mayBePair && in.take(".f32x2");
  Type type = isPair ? f32 : in.takeType("f", 32);
  bool flushes = in.take(".ftz");
  auto emitOne = [&](Step::Rows rows) {
    if (flushes)
      flushOperands(in, type, rows, arity);
    emitRounded(in, mode.rounding,
                [&] { withFloat(type, [&](auto zero) { in.compute(formula(zero), rows); }); });
    if (flushes)
      emitFlush(in, type, rows[0], rows[0]);
    if (mode.saturates)
      emitSaturate(in, type, rows[0]);
  };
  if (isPair)
    emitPair(in, arity, emitOne);
  else
    emitOne(in.scalars(arity + 1));
}

static int requireRounding(Instruction &in) {
  if (std::optional<int> rounding = takeRounding(in))
    return *rounding;
  violation("unknown instruction: it lacks a rounding modifier");
}

template <typename Operation>
static void decodeArithmetic(Instruction &in) {
  emitFloat(in, {takeRounding(in).value_or(FE_TONEAREST), in.take(".sat"), /*mayBePair=*/true},
            []<typename T>(T) { return [](T a, T b) { return Operation()(a, b); }; });
}

static void decodeFma(Instruction &in) {
  emitFloat(in, {requireRounding(in), in.take(".sat"), /*mayBePair=*/true},
            []<typename T>(T) { return [](T a, T b, T c) { return std::fma(a, b, c); }; });
}

static void decodeDiv(Instruction &in) {
  // It multiplies by a reciprocal, which is zero where it would be denormal.
  if (in.take(".approx"))
    emitFloat(in, {}, []<typename T>(T) {
      return [](T a, T b) { return a * (std::abs(b) > 0x1p126 ? std::copysign(T(0), b) : 1 / b); };
    });
  else
    emitFloat(in, {in.take(".full") ? FE_TONEAREST : requireRounding(in)},
              []<typename T>(T) { return [](T a, T b) { return a / b; }; });
}

static Mode approximateOrRounded(Instruction &in) {
  return {in.take(".approx") ? FE_TONEAREST : requireRounding(in)};
}

static void decodeRcp(Instruction &in) {
  emitFloat(in, approximateOrRounded(in), []<typename T>(T) { return [](T a) { return 1 / a; }; });
}

static void decodeSqrt(Instruction &in) {
  emitFloat(in, approximateOrRounded(in),
            []<typename T>(T) { return [](T a) { return std::sqrt(a); }; });
}

static double reciprocalRoot(double a) { return 1 / std::sqrt(a); }

template <double (*Function)(double)>
static void decodeApproximation(Instruction &in) {
  in.requireOneOf({".approx"});
  emitFloat(in, {}, []<typename T>(T) { return [](T a) -> T { return Function(a); }; });
}

static void decodeNeg(Instruction &in) {
  emitFloat(in, {}, []<typename T>(T) { return [](T a) { return -a; }; });
}

static void decodeAbs(Instruction &in) {
  emitFloat(in, {}, []<typename T>(T) { return [](T a) { return std::abs(a); }; });
}

/// The sign comes first, unlike in C.
static void decodeCopysign(Instruction &in) {
  withFloat(in.takeType("f", 32), [&]<typename T>(T) {
    in.compute([](T a, T b) { return std::bit_cast<BitsOf<T>>(std::copysign(b, a)); });
  });
}

/// Passes over a NaN, and takes -0 to be less than +0.
template <bool IsMax, typename T>
static T extreme(T a, T b) {
  bool aIsLess = a < b || (a == b && std::signbit(a));
  return std::isnan(a) || (!std::isnan(b) && aIsLess == IsMax) ? b : a;
}

template <bool IsMax>
static void decodeExtreme(Instruction &in) {
  if (!in.take(".NaN")) {
    emitFloat(in, {}, []<typename T>(T) { return [](T a, T b) { return extreme<IsMax>(a, b); }; });
    return;
  }
  in.requireTarget(80);
  emitFloat(in, {}, []<typename T>(T) {
    return [](T a, T b) { return std::isunordered(a, b) ? a + b : extreme<IsMax>(a, b); };
  });
}

static void decodeSetp(Instruction &in) {
  // One more than a relation's position is the set of outcomes for which it holds.
  enum : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
  size_t outcomes = 1 + in.requireOneOf({".lt", ".eq", ".le", ".gt", ".ne", ".ge", ".num", ".nan",
                                         ".ltu", ".equ", ".leu", ".gtu", ".neu", ".geu"});
  Type type = in.takeType("f", 32);
  Step::Rows rows = in.scalars(3);
  if (in.take(".ftz"))
    flushOperands(in, type, rows, 2);
  rows[3] = in.constant(outcomes);
  withFloat(type, [&]<typename T>(T) {
    auto holds = [](T a, T b, unsigned holdsFor) {
      return (holdsFor & (a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered)) != 0;
    };
    in.compute(holds, rows);
  });
}

Decoders floatDecoders() {
  return {
      {"add", decodeArithmetic<std::plus<>>},
      {"sub", decodeArithmetic<std::minus<>>},
      {"mul", decodeArithmetic<std::multiplies<>>},
      {"fma", decodeFma},
      {"mad", decodeFma},
      {"div", decodeDiv},
      {"rcp", decodeRcp},
      {"sqrt", decodeSqrt},
      {"rsqrt", decodeApproximation<reciprocalRoot>},
      {"ex2", decodeApproximation<std::exp2>},
      {"lg2", decodeApproximation<std::log2>},
      {"sin", decodeApproximation<std::sin>},
      {"cos", decodeApproximation<std::cos>},
      {"neg", decodeNeg},
      {"abs", decodeAbs},
      {"copysign", decodeCopysign},
      {"min", decodeExtreme<false>},
      {"max", decodeExtreme<true>},
      {"setp", decodeSetp},
  };
}

} // namespace tfaot::simulator::ptx
