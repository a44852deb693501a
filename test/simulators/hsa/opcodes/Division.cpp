// The steps around the Newton iteration of a correctly rounded division.

#include "test/simulators/hsa/opcodes/Formulas.h"
#include "test/simulators/hsa/opcodes/Lanewise.h"

namespace tfaot::simulator::hsa {

/// The power of two by which an operand is moved away from the ends of the range.
template <Float T>
static constexpr int rescaling = sizeof(T) == 4 ? 64 : 128;

/// Scales `value`, which is the denominator or the numerator, so that no step of the iteration
/// meets a denormal. Returns whether that changes the quotient.
template <Float T>
static bool scaleOperand(T &value, T denominator, T numerator) {
  constexpr int nearOverflow = sizeof(T) == 4 ? 96 : 768;
  if (numerator == 0 || denominator == 0) {
    value = std::numeric_limits<T>::quiet_NaN();
    return false;
  }
  auto scale = [&](int denominatorSign, int numeratorSign) {
    int sign = value == denominator ? denominatorSign : numeratorSign;
    value = std::ldexp(value, sign * rescaling<T>);
    return denominatorSign != numeratorSign;
  };
  bool tinyQuotient =
      std::abs(static_cast<long double>(numerator) / denominator) < std::numeric_limits<T>::min();
  if (exponentOf(numerator) - exponentOf(denominator) >= nearOverflow)
    return scale(1, 0);
  if (isDenormal(denominator))
    return scale(1, 1);
  if (isDenormal(1 / denominator))
    return scale(-1, tinyQuotient ? 0 : -1);
  if (tinyQuotient)
    return scale(0, 1);
  bool tinyNumerator = exponentOf(numerator) <= (sizeof(T) == 4 ? 23 : 53);
  return tinyNumerator && scale(1, 1);
}

template <Float T>
static void divideScale(Wave &wave, const Instruction &instruction) {
  Lanes<T> values = wave.read<T>(instruction, 0), denominators = wave.read<T>(instruction, 1),
           numerators = wave.read<T>(instruction, 2);
  U64 scaled = maskWhere(wave, [&](unsigned lane) {
    return scaleOperand(values[lane], denominators[lane], numerators[lane]);
  });
  wave.write(instruction, values);
  wave.writeScalar(instruction.result(1), scaled);
}

/// The iteration's last multiply-add, which undoes the scaling in the lanes of VCC before it
/// rounds.
template <Float T>
static void divideMultiplyAdd(Wave &wave, const Instruction &instruction) {
  Lanes<T> a = wave.read<T>(instruction, 0), b = wave.read<T>(instruction, 1),
           c = wave.read<T>(instruction, 2);
  U64 scaled = wave.readMask(reg::vcc);
  wave.forEachActive([&](unsigned lane) {
    if (!(scaled >> lane & 1)) {
      c[lane] = fused(a[lane], b[lane], c[lane]);
      return;
    }
    int exponent = std::abs(c[lane]) >= 1 ? rescaling<T> : -rescaling<T>;
    c[lane] = T(std::ldexp(std::fmal(a[lane], b[lane], c[lane]), exponent));
  });
  wave.write(instruction, c);
}

/// Gives the quotient its sign, and settles the cases that the iteration cannot.
template <Float T>
static T fixUp(T quotient, T denominator, T numerator) {
  constexpr int underflow = sizeof(T) == 8 ? -1075 : -150;
  if (isNan(numerator) || isNan(denominator))
    return quieted(isNan(numerator) ? numerator : denominator);
  if ((numerator == 0 && denominator == 0) || (!isFinite(numerator) && !isFinite(denominator)))
    return fromBits<T>(signBit<T> | exponentMask<T> | quietBit<T>);

  Bits<T> sign = (bitsOf(numerator) ^ bitsOf(denominator)) & signBit<T>;
  T infinity = fromBits<T>(sign | exponentMask<T>);
  if (denominator == 0 || !isFinite(numerator))
    return infinity;
  if (numerator == 0 || !isFinite(denominator) ||
      exponentOf(numerator) - exponentOf(denominator) < underflow)
    return fromBits<T>(sign);
  return isFinite(quotient) ? fromBits<T>(sign | (bitsOf(quotient) & ~signBit<T>)) : infinity;
}

template <Float T>
static void addSteps(OpcodeTable &table, const std::string &type) {
  table.add("v_div_scale_" + type, Opcode{divideScale<T>, Signs, 2}.with(Denormals::Kept));
  table.add("v_div_fmas_" + type, Opcode{divideMultiplyAdd<T>, Signs}.with(Denormals::Kept));
  table.add("v_div_fixup_" + type, lanewise([](T q, T d, T n) { return fixUp(q, d, n); }));
}

void addDivision(OpcodeTable &table) {
  addSteps<F32>(table, "f32");
  addSteps<F64>(table, "f64");
  table.add("v_div_fixup_f16", lanewise([](F16 q, F16 d, F16 n) { return fixUp(q, d, n); }));
}

} // namespace tfaot::simulator::hsa
