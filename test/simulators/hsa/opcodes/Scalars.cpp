// The scalar ALU. Each formula is given SCC, to read or to set.

#include "test/simulators/hsa/opcodes/Formulas.h"
#include "test/simulators/hsa/opcodes/Lanewise.h"

namespace tfaot::simulator::hsa {

template <typename R, typename... Sources>
static void apply(Wave &wave, const Instruction &instruction, R (*formula)(bool &, Sources...)) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (std::is_void_v<R>)
      formula(wave.scc, wave.readScalar<Sources>(instruction.source(I))...);
    else
      wave.writeScalar(instruction.result(),
                       formula(wave.scc, wave.readScalar<Sources>(instruction.source(I))...));
  }(std::index_sequence_for<Sources...>{});
}

template <typename Formula>
static Opcode scalar(Formula) {
  return {[](Wave &wave, const Instruction &instruction) { apply(wave, instruction, +Formula{}); }};
}

/// Sets SCC if `value` is not zero.
template <typename T>
static T tested(bool &scc, T value) {
  scc = value != 0;
  return value;
}

/// Sets SCC if `exact` does not fit.
template <typename T>
static T wrapped(bool &scc, I64 exact) {
  scc = T(exact) != exact;
  return T(exact);
}

template <typename T>
static T firstIf(bool &scc, bool condition, T a, T b) {
  scc = condition;
  return condition ? a : b;
}

template <unsigned Shift>
static Opcode shiftAndAdd() {
  return scalar([](bool &scc, U32 a, U32 b) { return wrapped<U32>(scc, (I64(a) << Shift) + b); });
}

static void addArithmetic(OpcodeTable &table) {
  auto add = [&](const char *name, auto formula) { table.add(name, scalar(formula)); };
  add("s_add_u32", [](bool &scc, U32 a, U32 b) { return wrapped<U32>(scc, I64(a) + b); });
  add("s_sub_u32", [](bool &scc, U32 a, U32 b) { return wrapped<U32>(scc, I64(a) - b); });
  add("s_addc_u32", [](bool &scc, U32 a, U32 b) { return wrapped<U32>(scc, I64(a) + b + scc); });
  add("s_subb_u32", [](bool &scc, U32 a, U32 b) { return wrapped<U32>(scc, I64(a) - b - scc); });
  add("s_add_i32", [](bool &scc, I32 a, I32 b) { return wrapped<I32>(scc, I64(a) + b); });
  add("s_sub_i32", [](bool &scc, I32 a, I32 b) { return wrapped<I32>(scc, I64(a) - b); });
  add("s_mul_i32", [](bool &, U32 a, U32 b) { return a * b; });
  add("s_mul_hi_u32", [](bool &, U32 a, U32 b) { return U64(a) * b >> 32; });
  add("s_mul_hi_i32", [](bool &, I32 a, I32 b) { return I64(a) * b >> 32; });
  add("s_min_i32", [](bool &scc, I32 a, I32 b) { return firstIf(scc, a < b, a, b); });
  add("s_min_u32", [](bool &scc, U32 a, U32 b) { return firstIf(scc, a < b, a, b); });
  add("s_max_i32", [](bool &scc, I32 a, I32 b) { return firstIf(scc, a > b, a, b); });
  add("s_max_u32", [](bool &scc, U32 a, U32 b) { return firstIf(scc, a > b, a, b); });
  add("s_abs_i32", [](bool &scc, I32 a) { return tested(scc, std::abs(I64(a))); });
  add("s_absdiff_i32",
      [](bool &scc, U32 a, U32 b) { return tested(scc, std::abs(I64(I32(a - b)))); });
  add("s_sext_i32_i8", [](bool &, I32 a) { return bitField(a, 0, 8); });
  add("s_sext_i32_i16 s_movk_i32", [](bool &, I16 a) { return I32(a); });
  add("s_flbit_i32", [](bool &, I32 a) { return firstChangeFromTop(a); });
  add("s_pack_ll_b32_b16", [](bool &, U32 a, U32 b) { return (a & 0xffff) | b << 16; });
  add("s_pack_lh_b32_b16", [](bool &, U32 a, U32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  add("s_pack_hh_b32_b16", [](bool &, U32 a, U32 b) { return a >> 16 | (b & 0xffff0000); });

  table.add("s_lshl1_add_u32", shiftAndAdd<1>());
  table.add("s_lshl2_add_u32", shiftAndAdd<2>());
  table.add("s_lshl3_add_u32", shiftAndAdd<3>());
  table.add("s_lshl4_add_u32", shiftAndAdd<4>());
  table.add("s_addk_i32", scalar([](bool &scc, I16 k, I32 d) {
                            return wrapped<I32>(scc, I64(d) + k);
                          }).accumulating());
  table.add("s_mulk_i32", scalar([](bool &, I16 k, U32 d) { return d * k; }).accumulating());
  table.add("s_cmovk_i32",
            scalar([](bool &scc, I16 k, I32 d) { return scc ? k : d; }).accumulating());
}

/// Adds `Formula` as a plain opcode, and as the one that applies it to EXEC and saves the old mask.
template <typename T, typename Formula>
static void addLogic(OpcodeTable &table, const std::string &name, Formula) {
  std::string type = "_b" + std::to_string(widthOf<T>);
  table.add(name + type, scalar([](bool &scc, T a, T b) { return tested(scc, Formula{}(a, b)); }));
  table.add(name + "_saveexec" + type, {[](Wave &wave, const Instruction &instruction) {
              T old = wave.exec();
              wave.setExec(
                  tested(wave.scc, Formula{}(wave.readScalar<T>(instruction.source(0)), old)));
              wave.writeScalar(instruction.result(), old);
            }});
}

/// `spec` has the offset in its low half and the width in its high half.
template <typename T>
static T extract(bool &scc, T value, U32 spec) {
  return tested(scc, bitField(value, spec % widthOf<T>, spec >> 16 & 0x7f));
}

template <typename T>
static void addBits(OpcodeTable &table) {
  using Signed = std::make_signed_t<T>;
  addLogic<T>(table, "s_and", [](T a, T b) { return a & b; });
  addLogic<T>(table, "s_or", [](T a, T b) { return a | b; });
  addLogic<T>(table, "s_xor", [](T a, T b) { return a ^ b; });
  addLogic<T>(table, "s_andn2", [](T a, T b) { return a & ~b; });
  addLogic<T>(table, "s_orn2", [](T a, T b) { return a | ~b; });
  addLogic<T>(table, "s_nand", [](T a, T b) { return ~(a & b); });
  addLogic<T>(table, "s_nor", [](T a, T b) { return ~(a | b); });
  addLogic<T>(table, "s_xnor", [](T a, T b) { return ~(a ^ b); });

  std::string width = std::to_string(widthOf<T>);
  auto add = [&](const char *name, auto formula) { table.add(name + width, scalar(formula)); };
  add("s_mov_b", [](bool &, T a) { return a; });
  add("s_cselect_b", [](bool &scc, T a, T b) { return scc ? a : b; });
  add("s_not_b", [](bool &scc, T a) { return tested(scc, ~a); });
  add("s_lshl_b", [](bool &scc, T a, U32 n) { return tested(scc, shiftedLeft(a, n)); });
  add("s_lshr_b", [](bool &scc, T a, U32 n) { return tested(scc, shiftedRight(a, n)); });
  add("s_ashr_i", [](bool &scc, Signed a, U32 n) { return tested(scc, shiftedRight(a, n)); });
  add("s_bfe_u", [](bool &scc, T a, U32 spec) { return extract(scc, a, spec); });
  add("s_bfe_i", [](bool &scc, Signed a, U32 spec) { return extract(scc, a, spec); });
  add("s_bfm_b", [](bool &, U32 n, U32 at) { return shiftedLeft(shiftedLeft<T>(1, n) - 1, at); });
  add("s_brev_b", [](bool &, T a) { return __builtin_bitreverse64(a) >> (64 - widthOf<T>); });
  add("s_bcnt1_i32_b", [](bool &scc, T a) { return tested(scc, std::popcount(a)); });
  add("s_ff1_i32_b", [](bool &, T a) { return firstOneFromBottom(a); });
  add("s_flbit_i32_b", [](bool &, T a) { return firstOneFromTop(a); });

  table.add("s_bitset0_b" + width,
            scalar([](bool &, U32 n, T d) { return d & ~shiftedLeft<T>(1, n); }).accumulating());
  table.add("s_bitset1_b" + width,
            scalar([](bool &, U32 n, T d) { return d | shiftedLeft<T>(1, n); }).accumulating());
  table.add("s_bitcmp0_b" + width,
            scalar([](bool &scc, T a, U32 n) { scc = ~shiftedRight(a, n) & 1; }).withResults(0));
  table.add("s_bitcmp1_b" + width,
            scalar([](bool &scc, T a, U32 n) { scc = shiftedRight(a, n) & 1; }).withResults(0));
}

void addScalars(OpcodeTable &table) {
  addArithmetic(table);
  addBits<U32>(table);
  addBits<U64>(table);
}

} // namespace tfaot::simulator::hsa
