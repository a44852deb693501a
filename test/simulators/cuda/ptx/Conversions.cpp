// `cvt`. The operand is first widened without loss, to 64-bit integer or to double, so that only
// the last step rounds.

#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/FloatModifiers.h"

namespace tfaot::simulator::ptx {

static void withAnyFloat(Type type, auto visit) {
  type == f16 ? visit(_Float16()) : withFloat(type, visit);
}

static void emitExtend(Instruction &in, Type type, Row to, Row from) {
  withInteger(type, [&]<typename T>(T) { in.compute([](T a) { return a; }, {to, from}); });
}

/// `.rni` and its kin.
static bool emitIntegerRounding(Instruction &in, Row row) {
  enum { Nearest, TowardZero, Down, Up };
  std::optional<size_t> mode = in.takeOneOf({".rni", ".rzi", ".rmi", ".rpi"});
  if (mode == Nearest)
    in.compute([](double a) { return std::nearbyint(a); }, {row, row});
  else if (mode == TowardZero)
    in.compute([](double a) { return std::trunc(a); }, {row, row});
  else if (mode == Down)
    in.compute([](double a) { return std::floor(a); }, {row, row});
  else if (mode == Up)
    in.compute([](double a) { return std::ceil(a); }, {row, row});
  return mode.has_value();
}

/// NaN gives 0, but the top bit alone if either side has 64 bits.
static void emitFloatToInteger(Instruction &in, Type to, Type from, Row result, Row whole) {
  in.take(".sat");
  Row ofNaN = in.constant(to.bits == 64 || from == f64 ? uint64_t{1} << (to.bits - 1) : 0);
  withInteger(to, [&]<typename T>(T) {
    auto saturate = [](double a, T nan) -> T {
      constexpr T low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
      if (std::isnan(a))
        return nan;
      return a <= double(low) ? low : a >= double(high) ? high : static_cast<T>(a);
    };
    in.compute(saturate, {result, whole, ofNaN});
  });
}

template <typename Wide>
static void emitToFloat(Instruction &in, Type to, bool mayRound, Row result, Row wide) {
  std::optional<int> rounding = takeRounding(in);
  if (rounding.has_value() != mayRound)
    violation("unknown instruction: it %s a rounding modifier", mayRound ? "needs" : "cannot take");
  emitRounded(in, rounding.value_or(FE_TONEAREST), [&] {
    withAnyFloat(to, [&]<typename T>(T) {
      in.compute([](Wide a) { return static_cast<T>(a); }, {result, wide});
    });
  });
  if (to != f16 && in.take(".sat"))
    emitSaturate(in, to, result);
}

static void convertInteger(Instruction &in, Type to, Type from, Row result, Row operand) {
  if (to.kind != Type::Float && to.bits == 64) {
    emitExtend(in, from, result, operand);
    return;
  }
  Row wide = in.scratch();
  emitExtend(in, from, wide, operand);
  if (to.kind != Type::Float)
    emitExtend(in, to, result, wide);
  else if (from == Type{Type::Unsigned, 64})
    emitToFloat<uint64_t>(in, to, /*mayRound=*/true, result, wide);
  else
    emitToFloat<int64_t>(in, to, /*mayRound=*/true, result, wide);
}

static void convertFloat(Instruction &in, Type to, Type from, Row result, Row operand) {
  bool flushes = (from == f32 || to == f32) && in.take(".ftz");
  Row wide = in.scratch();
  if (flushes && from == f32)
    emitFlush(in, from, wide, std::exchange(operand, wide));
  withAnyFloat(from, [&]<typename T>(T) {
    in.compute([](T a) { return static_cast<double>(a); }, {wide, operand});
  });

  if (to.kind != Type::Float) {
    if (!emitIntegerRounding(in, wide))
      violation("unknown instruction: it needs an integer rounding modifier");
    emitFloatToInteger(in, to, from, result, wide);
    return;
  }
  if (to == from)
    emitIntegerRounding(in, wide);
  emitToFloat<double>(in, to, /*mayRound=*/to.bits < from.bits, result, wide);
  if (flushes && to == f32)
    emitFlush(in, to, result, result);
}

static void decodeCvt(Instruction &in) {
  Type to = in.takeType("usf", 8);
  Type from = in.takeType("usf", 8);
  Step::Rows rows = in.scalars(2);
  (from.kind == Type::Float ? convertFloat : convertInteger)(in, to, from, rows[0], rows[1]);
}

Decoders conversionDecoders() { return {{"cvt", decodeCvt}}; }

} // namespace tfaot::simulator::ptx
