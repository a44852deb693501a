// Vector integer arithmetic and bit manipulation.

#include "test/simulators/common/DotProduct.h"
#include "test/simulators/hsa/opcodes/Formulas.h"
#include "test/simulators/hsa/opcodes/Lanewise.h"

namespace tfaot::simulator::hsa {

static U64 u24(U32 x) { return bitField(x, 0, 24); }
static I64 i24(I32 x) { return bitField(x, 0, 24); }

/// `Formula` is exact, and its value wraps to `T` or, under `clamp`, saturates.
template <typename T, typename Formula>
static Opcode clampable(Formula) {
  return {[](Wave &wave, const Instruction &instruction) {
            Lanes<I64> exact = evaluate(wave, instruction, Formula{});
            Lanes<T> results;
            for (unsigned lane = 0; lane < wave.size; ++lane)
              results[lane] = instruction.clamp ? saturated<T>(exact[lane]) : T(exact[lane]);
            wave.write(instruction, results);
          },
          Fields | Clamp};
}

/// `Formula` is exact. The second result has a bit for each lane that carried or borrowed, and so
/// has the third source, if there is one.
template <typename Formula>
static Opcode carrying(Formula) {
  return {[](Wave &wave, const Instruction &instruction) {
            Lanes<U32> a = wave.read<U32>(instruction, 0), b = wave.read<U32>(instruction, 1);
            U64 in = instruction.sources() > 2 ? wave.readScalar<U64>(instruction.source(2)) : 0;
            U64 out = maskWhere(wave, [&](unsigned lane) {
              I64 exact = Formula{}(a[lane], b[lane], in >> lane & 1);
              a[lane] = instruction.clamp ? saturated<U32>(exact) : U32(exact);
              return exact >> 32;
            });
            wave.write(instruction, a);
            wave.writeScalar(instruction.result(1), out);
          },
          Fields | Clamp, 2};
}

/// The second result is bit 64 of the exact sum.
template <typename Narrow, typename Wide>
static void wideMultiplyAdd(Wave &wave, const Instruction &instruction) {
  Lanes<Narrow> a = wave.read<Narrow>(instruction, 0), b = wave.read<Narrow>(instruction, 1);
  Lanes<Wide> sums = wave.read<Wide>(instruction, 2);
  U64 carries = maskWhere(wave, [&](unsigned lane) {
    __int128 exact = __int128(a[lane]) * b[lane] + sums[lane];
    sums[lane] = Wide(exact);
    return exact >> 64 & 1;
  });
  wave.write(instruction, sums);
  wave.writeScalar(instruction.result(1), carries);
}

static void addSums(OpcodeTable &table) {
  table.add("v_add_u32 v_addc_u32 v_add_co_u32 v_add_co_ci_u32",
            carrying([](I64 a, I64 b, I64 carry) { return a + b + carry; }));
  table.add("v_sub_u32 v_subb_u32 v_sub_co_u32 v_sub_co_ci_u32",
            carrying([](I64 a, I64 b, I64 borrow) { return a - b - borrow; }));
  table.add("v_subrev_u32 v_subbrev_u32 v_subrev_co_u32 v_subrev_co_ci_u32",
            carrying([](I64 a, I64 b, I64 borrow) { return b - a - borrow; }));

  table.add("v_add_nc_u32", clampable<U32>([](U32 a, U32 b) { return I64(a) + b; }));
  table.add("v_sub_nc_u32", clampable<U32>([](U32 a, U32 b) { return I64(a) - b; }));
  table.add("v_subrev_nc_u32", clampable<U32>([](U32 a, U32 b) { return I64(b) - a; }));
  table.add("v_add_nc_i32", clampable<I32>([](I32 a, I32 b) { return I64(a) + b; }));
  table.add("v_sub_nc_i32", clampable<I32>([](I32 a, I32 b) { return I64(a) - b; }));
  table.add("v_add_u16 v_add_nc_u16", clampable<U16>([](U16 a, U16 b) { return I64(a) + b; }));
  table.add("v_sub_u16 v_sub_nc_u16", clampable<U16>([](U16 a, U16 b) { return I64(a) - b; }));
  table.add("v_subrev_u16", clampable<U16>([](U16 a, U16 b) { return I64(b) - a; }));
  table.add("v_add_nc_i16", clampable<I16>([](I16 a, I16 b) { return I64(a) + b; }));
  table.add("v_sub_nc_i16", clampable<I16>([](I16 a, I16 b) { return I64(a) - b; }));

  table.add("v_add3_u32", lanewise([](U32 a, U32 b, U32 c) { return a + b + c; }));
  table.add("v_xad_u32", lanewise([](U32 a, U32 b, U32 c) { return (a ^ b) + c; }));
  table.add("v_sad_u32",
            lanewise([](U32 a, U32 b, U32 c) { return maximum(a, b) - minimum(a, b) + c; }));
  table.add("v_lshl_add_u32", lanewise([](U32 a, U32 n, U32 c) { return shiftedLeft(a, n) + c; }));
  table.add("v_add_lshl_u32", lanewise([](U32 a, U32 b, U32 n) { return shiftedLeft(a + b, n); }));
}

static void addProducts(OpcodeTable &table) {
  table.add("v_mul_lo_u32", lanewise([](U32 a, U32 b) { return a * b; }));
  table.add("v_mul_hi_u32", lanewise([](U32 a, U32 b) { return U32(U64(a) * b >> 32); }));
  table.add("v_mul_hi_i32", lanewise([](I32 a, I32 b) { return I32(I64(a) * b >> 32); }));
  table.add("v_mad_u64_u32", {wideMultiplyAdd<U32, U64>, 0, 2});
  table.add("v_mad_i64_i32", {wideMultiplyAdd<I32, I64>, 0, 2});

  table.add("v_mul_u32_u24", lanewise([](U32 a, U32 b) { return U32(u24(a) * u24(b)); }));
  table.add("v_mul_i32_i24", lanewise([](I32 a, I32 b) { return I32(i24(a) * i24(b)); }));
  table.add("v_mul_hi_u32_u24", lanewise([](U32 a, U32 b) { return U32(u24(a) * u24(b) >> 32); }));
  table.add("v_mul_hi_i32_i24", lanewise([](I32 a, I32 b) { return I32(i24(a) * i24(b) >> 32); }));
  table.add("v_mad_u32_u24",
            lanewise([](U32 a, U32 b, U32 c) { return U32(u24(a) * u24(b) + c); }));
  table.add("v_mad_i32_i24",
            lanewise([](I32 a, I32 b, I32 c) { return I32(i24(a) * i24(b) + c); }));
  Opcode dot = lanewise([](U32 a, U32 b, U32 c) { return dotOfBytes<int8_t>(a, b) + c; });
  table.add("v_dot4_i32_i8", dot);
  table.add("v_dot4c_i32_i8", dot.accumulating());

  table.add("v_mul_lo_u16", lanewise([](U16 a, U16 b) { return U16(U32(a) * b); }));
  table.add("v_mad_u16 v_mad_i16",
            lanewise([](U16 a, U16 b, U16 c) { return U16(U32(a) * b + c); }));
  table.add("v_mad_u32_u16", lanewise([](U16 a, U16 b, U32 c) { return U32(a) * b + c; }));
  table.add("v_mad_i32_i16", lanewise([](I16 a, I16 b, U32 c) { return U32(a * b) + c; }));
}

template <typename T>
static void addExtremes(OpcodeTable &table, const std::string &type) {
  table.add("v_min_" + type, lanewise([](T a, T b) { return minimum(a, b); }));
  table.add("v_max_" + type, lanewise([](T a, T b) { return maximum(a, b); }));
  table.add("v_min3_" + type, lanewise([](T a, T b, T c) { return minimum(minimum(a, b), c); }));
  table.add("v_max3_" + type, lanewise([](T a, T b, T c) { return maximum(maximum(a, b), c); }));
  table.add("v_med3_" + type, lanewise([](T a, T b, T c) { return median(a, b, c); }));
}

template <typename T, typename Count>
static void addShifts(OpcodeTable &table, const std::string &width) {
  using Signed = std::make_signed_t<T>;
  table.add("v_lshlrev_b" + width, lanewise([](Count n, T a) { return shiftedLeft(a, n); }));
  table.add("v_lshrrev_b" + width, lanewise([](Count n, T a) { return shiftedRight(a, n); }));
  table.add("v_ashrrev_i" + width, lanewise([](Count n, Signed a) { return shiftedRight(a, n); }));
}

/// Each byte of `selectors` picks a byte of `bytes`, the sign of one of its halfwords, 0 or 255.
static U32 permuteBytes(U64 bytes, U32 selectors) {
  U32 result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    unsigned selector = selectors >> shift & 0xff;
    uint8_t byte = selector == 12 ? 0 : 0xff;
    if (selector < 8)
      byte = bytes >> 8 * selector;
    else if (selector < 12)
      byte = -(bytes >> (16 * (selector - 8) + 15) & 1);
    result |= U32(byte) << shift;
  }
  return result;
}

static U64 joined(U32 high, U32 low) { return U64(high) << 32 | low; }

static void addBits(OpcodeTable &table) {
  table.add("v_mov_b32", lanewise([](U32 a) { return a; }));
  table.add("v_not_b32", lanewise([](U32 a) { return ~a; }));
  table.add("v_and_b32", lanewise([](U32 a, U32 b) { return a & b; }));
  table.add("v_or_b32", lanewise([](U32 a, U32 b) { return a | b; }));
  table.add("v_xor_b32", lanewise([](U32 a, U32 b) { return a ^ b; }));
  table.add("v_xnor_b32", lanewise([](U32 a, U32 b) { return ~(a ^ b); }));
  table.add("v_or3_b32", lanewise([](U32 a, U32 b, U32 c) { return a | b | c; }));
  table.add("v_xor3_b32", lanewise([](U32 a, U32 b, U32 c) { return a ^ b ^ c; }));
  table.add("v_and_or_b32", lanewise([](U32 a, U32 b, U32 c) { return (a & b) | c; }));
  table.add("v_lshl_or_b32", lanewise([](U32 a, U32 n, U32 c) { return shiftedLeft(a, n) | c; }));

  table.add("v_bfe_u32",
            lanewise([](U32 a, U32 at, U32 n) { return bitField(a, at % 32, n % 32); }));
  table.add("v_bfe_i32",
            lanewise([](I32 a, U32 at, U32 n) { return bitField(a, at % 32, n % 32); }));
  table.add("v_bfi_b32", lanewise([](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); }));
  table.add("v_bfm_b32",
            lanewise([](U32 n, U32 at) { return shiftedLeft(shiftedLeft(1U, n) - 1, at); }));
  table.add("v_alignbit_b32",
            lanewise([](U32 a, U32 b, U32 n) { return U32(joined(a, b) >> n % 32); }));
  table.add("v_alignbyte_b32",
            lanewise([](U32 a, U32 b, U32 n) { return U32(joined(a, b) >> n % 4 * 8); }));
  table.add("v_perm_b32",
            lanewise([](U32 a, U32 b, U32 picks) { return permuteBytes(joined(a, b), picks); }));

  table.add("v_bfrev_b32", lanewise([](U32 a) { return __builtin_bitreverse32(a); }));
  table.add("v_bcnt_u32_b32", lanewise([](U32 a, U32 b) { return std::popcount(a) + b; }));
  table.add("v_ffbh_u32", lanewise([](U32 a) { return firstOneFromTop(a); }));
  table.add("v_ffbl_b32", lanewise([](U32 a) { return firstOneFromBottom(a); }));
  table.add("v_ffbh_i32", lanewise([](I32 a) { return firstChangeFromTop(a); }));
}

void addIntegers(OpcodeTable &table) {
  addSums(table);
  addProducts(table);
  addExtremes<U16>(table, "u16");
  addExtremes<I16>(table, "i16");
  addExtremes<U32>(table, "u32");
  addExtremes<I32>(table, "i32");
  addShifts<U16, U16>(table, "16");
  addShifts<U32, U32>(table, "32");
  addShifts<U64, U32>(table, "64");
  addBits(table);
}

} // namespace tfaot::simulator::hsa
