// RDNA's VOP3P: two 16-bit operations in one, and multiply-adds of mixed precision.

#include "test/simulators/hsa/opcodes/Formulas.h"
#include "test/simulators/hsa/opcodes/Lanewise.h"

namespace tfaot::simulator::hsa {

/// What one half of the result reads of a source.
template <typename T>
static Lanes<T> readHalves(const Wave &wave, const Instruction &instruction, unsigned source,
                           bool forHighHalf) {
  const Operand &operand = instruction.source(source);
  Lanes<U32> words = wave.read<U32>(instruction, source);
  if (Float<T> && operand.kind == Operand::Real)
    words.fill(wave.readScalar<U16>(operand));
  bool high = (forHighHalf ? instruction.opSelHigh.value_or(7) : instruction.opSel) >> source & 1;
  bool negated = (forHighHalf ? instruction.negHigh : instruction.negLow) >> source & 1;
  Lanes<T> halves;
  for (unsigned lane = 0; lane < wave.size; ++lane)
    halves[lane] = fromBits<T>(words[lane] >> 16 * high ^ (negated ? signBit<T> : 0));
  return halves;
}

/// `Formula` takes three `T`, whatever the opcode's number of sources. An integer one is exact.
template <typename T, typename Formula>
static void runPacked(Wave &wave, const Instruction &instruction) {
  if (Float<T> && (wave.flushesSources<T>(instruction) || wave.flushesResults<T>(instruction)))
    violation("unknown float mode: packed halves with their denormals flushed");
  Lanes<U32> results{};
  for (bool high : {false, true}) {
    std::array<Lanes<T>, 3> in{};
    for (unsigned source = 0; source < instruction.sources(); ++source)
      in[source] = readHalves<T>(wave, instruction, source, high);
    for (unsigned lane = 0; lane < wave.size; ++lane) {
      auto value = Formula{}(in[0][lane], in[1][lane], in[2][lane]);
      T half = T(value);
      if constexpr (Float<T>)
        half = instruction.clamp ? clampedToUnit(half) : half;
      else
        half = instruction.clamp ? saturated<T>(I64(value)) : half;
      results[lane] |= U32(bitsOf(half)) << 16 * high;
    }
  }
  wave.write(instruction, results);
}

template <typename T, typename Formula>
static Opcode packed(Formula) {
  return {runPacked<T, Formula>, Packing | Clamp};
}

template <typename T>
static void addIntegerPairs(OpcodeTable &table, const std::string &type) {
  table.add("v_pk_add_" + type, packed<T>([](T a, T b, T) { return a + b; }));
  table.add("v_pk_sub_" + type, packed<T>([](T a, T b, T) { return a - b; }));
  table.add("v_pk_mad_" + type, packed<T>([](T a, T b, T c) { return I64(a) * b + c; }));
  table.add("v_pk_min_" + type, packed<T>([](T a, T b, T) { return minimum(a, b); }));
  table.add("v_pk_max_" + type, packed<T>([](T a, T b, T) { return maximum(a, b); }));
}

/// op_sel_hi says which sources are halves, and op_sel which half of the register they are.
static Lanes<F32> mixedMultiplyAdd(const Wave &wave, const Instruction &instruction) {
  Instruction plain = instruction;
  std::array<Lanes<F32>, 3> in;
  for (unsigned source = 0; source < in.size(); ++source) {
    if (!(instruction.opSelHigh.value_or(0) >> source & 1)) {
      in[source] = wave.read<F32>(instruction, source);
      continue;
    }
    plain.operands[plain.results + source].field = {uint8_t(16 * (plain.opSel >> source & 1)), 16};
    std::copy_n(wave.read<F16>(plain, source).begin(), wave.size, in[source].begin());
  }
  for (unsigned lane = 0; lane < wave.size; ++lane)
    in[2][lane] = fused(in[0][lane], in[1][lane], in[2][lane]);
  return in[2];
}

static void mixToFloat(Wave &wave, const Instruction &instruction) {
  Lanes<F32> results = mixedMultiplyAdd(wave, instruction);
  wave.write(instruction, results);
}

template <uint8_t Shift>
static void mixToHalf(Wave &wave, const Instruction &instruction) {
  Lanes<F16> results;
  std::copy_n(mixedMultiplyAdd(wave, instruction).begin(), wave.size, results.begin());
  Instruction plain = instruction;
  plain.operands[0].field = {Shift, 16};
  wave.write(plain, results);
}

void addPacked(OpcodeTable &table) {
  addIntegerPairs<U16>(table, "u16");
  addIntegerPairs<I16>(table, "i16");
  table.add("v_pk_mul_lo_u16", packed<U16>([](U16 a, U16 b, U16) { return U16(U32(a) * b); }));
  table.add("v_pk_lshlrev_b16", packed<U16>([](U16 n, U16 a, U16) { return shiftedLeft(a, n); }));
  table.add("v_pk_lshrrev_b16", packed<U16>([](U16 n, U16 a, U16) { return shiftedRight(a, n); }));
  table.add("v_pk_ashrrev_i16", packed<I16>([](I16 n, I16 a, I16) { return shiftedRight(a, n); }));

  table.add("v_pk_add_f16", packed<F16>([](F16 a, F16 b, F16) { return a + b; }));
  table.add("v_pk_mul_f16", packed<F16>([](F16 a, F16 b, F16) { return a * b; }));
  table.add("v_pk_fma_f16", packed<F16>([](F16 a, F16 b, F16 c) { return fused(a, b, c); }));
  table.add("v_pk_min_f16", packed<F16>([](F16 a, F16 b, F16) { return minimum(a, b); }));
  table.add("v_pk_max_f16", packed<F16>([](F16 a, F16 b, F16) { return maximum(a, b); }));

  table.add("v_fma_mix_f32", {mixToFloat, Packing | Signs | Clamp});
  table.add("v_fma_mixlo_f16", {mixToHalf<0>, Packing | Signs | Clamp});
  table.add("v_fma_mixhi_f16", {mixToHalf<16>, Packing | Signs | Clamp});
}

} // namespace tfaot::simulator::hsa
