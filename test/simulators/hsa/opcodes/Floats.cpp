// Vector floating-point arithmetic. Where the hardware may be one unit in the last place off, as in
// v_rcp_f32, the result here is the nearest.

#include "test/simulators/hsa/opcodes/Formulas.h"
#include "test/simulators/hsa/opcodes/Lanewise.h"

#include <numbers>

namespace tfaot::simulator::hsa {

template <Float T>
static void addArithmetic(OpcodeTable &table, const std::string &type) {
  table.add("v_add_" + type, lanewise([](T a, T b) -> T { return a + b; }));
  table.add("v_sub_" + type, lanewise([](T a, T b) -> T { return a - b; }));
  table.add("v_subrev_" + type, lanewise([](T a, T b) -> T { return b - a; }));
  table.add("v_mul_" + type, lanewise([](T a, T b) -> T { return a * b; }));

  // The forms with a constant print their sources in the same order as the plain one.
  Opcode fma = lanewise([](T a, T b, T c) { return fused(a, b, c); });
  table.add(spell("v_fma_# v_fmaak_# v_fmamk_#", type), fma);
  table.add("v_fmac_" + type, fma.accumulating());
  Opcode mad =
      lanewise([](T a, T b, T c) -> T { return flushed(T(a * b)) + c; }).with(Denormals::Flushed);
  table.add(spell("v_mad_# v_madak_# v_madmk_#", type), mad);
  table.add("v_mac_" + type, mad.accumulating());
}

template <Float T>
static void addExtremes(OpcodeTable &table, const std::string &type) {
  auto add = [&](const char *name, auto formula) {
    table.add(name + type, lanewise(formula).with(Denormals::KeptOnGcn3));
  };
  add("v_min_", [](T a, T b) { return minimum(a, b); });
  add("v_max_", [](T a, T b) { return maximum(a, b); });
  add("v_min3_", [](T a, T b, T c) { return minimum(minimum(a, b), c); });
  add("v_max3_", [](T a, T b, T c) { return maximum(maximum(a, b), c); });
  add("v_med3_", [](T a, T b, T c) { return median(a, b, c); });
}

/// Stays below 1, which the difference rounds to for a small negative number.
template <Float T>
static T fraction(T x) {
  T difference = T(F64(x) - std::floor(F64(x)));
  return difference == 1 ? fromBits<T>(bitsOf(T(1)) - 1) : difference;
}

template <Float T, typename Exponent>
static void addParts(OpcodeTable &table, const std::string &type) {
  table.add("v_floor_" + type, lanewise([](T x) { return T(std::floor(F64(x))); }));
  table.add("v_ceil_" + type, lanewise([](T x) { return T(std::ceil(F64(x))); }));
  table.add("v_trunc_" + type, lanewise([](T x) { return T(std::trunc(F64(x))); }));
  table.add("v_rndne_" + type, lanewise([](T x) { return T(std::nearbyint(F64(x))); }));
  table.add("v_fract_" + type, lanewise([](T x) { return fraction(x); }));
  table.add("v_ldexp_" + type, lanewise([](T x, Exponent n) { return T(std::ldexp(F64(x), n)); }));
  table.add("v_frexp_mant_" + type, lanewise([](T x) {
              int exponent;
              return T(std::frexp(F64(x), &exponent));
            }));
  table.add("v_frexp_exp_i" + std::to_string(widthOf<Exponent>) + "_" + type, lanewise([](T x) {
              return Exponent(isFinite(x) && x != 0 ? std::ilogb(F64(x)) + 1 : 0);
            }));
}

/// The sine and the cosine take their angle in turns.
static F64 radians(F64 turns) { return 2 * std::numbers::pi * std::remainder(turns, 1); }

template <Float T>
static void addApproximations(OpcodeTable &table, const std::string &type, Denormals denormals) {
  auto add = [&](const char *names, auto formula) {
    table.add(spell(names, type), lanewise(formula).with(denormals));
  };
  add("v_rcp_# v_rcp_iflag_#", [](T x) { return T(1 / F64(x)); });
  add("v_sqrt_#", [](T x) { return T(std::sqrt(F64(x))); });
  add("v_rsq_#", [](T x) { return T(1 / std::sqrt(F64(x))); });
  add("v_exp_#", [](T x) { return T(std::exp2(F64(x))); });
  add("v_log_#", [](T x) { return T(std::log2(F64(x))); });
  add("v_sin_#", [](T x) { return T(std::sin(radians(x))); });
  add("v_cos_#", [](T x) { return T(std::cos(radians(x))); });
}

/// 53 bits of 2/pi, for reducing the angle `x`. Segment 0 starts at the first bit that matters.
static F64 segmentOfTwoOverPi(F64 x, U32 segment) {
  static constexpr U64 twoOverPi[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  constexpr int knownBits = 1201, segmentBits = 53;
  int first = segment % 32 * segmentBits + std::max(0, exponentOf(x) - 1077);
  U64 bits = 0;
  for (int at = first; at < first + segmentBits; ++at)
    bits = bits << 1 | (at < knownBits ? twoOverPi[at / 64] >> (63 - at % 64) & 1 : 0);
  // For the largest angles the result is scaled up, or it would be denormal.
  return std::ldexp(F64(bits), (exponentOf(x) >= 1968 ? 128 : 0) - first - segmentBits);
}

template <Float T, typename Exponent>
static void addType(OpcodeTable &table, const std::string &type, Denormals approximations) {
  addArithmetic<T>(table, type);
  addExtremes<T>(table, type);
  addParts<T, Exponent>(table, type);
  addApproximations<T>(table, type, approximations);
}

void addFloats(OpcodeTable &table) {
  addType<F16, I16>(table, "f16", Denormals::ByMode);
  addType<F32, I32>(table, "f32", Denormals::Flushed);
  addType<F64, I32>(table, "f64", Denormals::ByMode);
  table.add("v_trig_preop_f64", lanewise([](F64 x, U32 n) { return segmentOfTwoOverPi(x, n); }));
}

} // namespace tfaot::simulator::hsa
