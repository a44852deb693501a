// Conversions between types. A float becomes an integer by truncating and saturating.

#include "test/simulators/hsa/opcodes/Lanewise.h"

#include <cmath>

namespace tfaot::simulator::hsa {

template <typename To, typename From>
static Opcode conversion() {
  return lanewise([](From x) {
    if constexpr (Float<To>)
      return To(x);
    else
      return saturated<To>(F64(x));
  });
}

template <unsigned Byte>
static Opcode byteToFloat() {
  return lanewise([](U32 x) { return F32(bitField(x, 8 * Byte, 8)); });
}

static U32 pack(U16 low, U16 high) { return low | U32(high) << 16; }

void addConversions(OpcodeTable &table) {
  table.add("v_cvt_f32_i32", conversion<F32, I32>());
  table.add("v_cvt_f32_u32", conversion<F32, U32>());
  table.add("v_cvt_f32_f16", conversion<F32, F16>());
  table.add("v_cvt_f32_f64", conversion<F32, F64>());
  table.add("v_cvt_f64_i32", conversion<F64, I32>());
  table.add("v_cvt_f64_u32", conversion<F64, U32>());
  table.add("v_cvt_f64_f32", conversion<F64, F32>());
  table.add("v_cvt_f16_i16", conversion<F16, I16>());
  table.add("v_cvt_f16_u16", conversion<F16, U16>());
  table.add("v_cvt_f16_f32", conversion<F16, F32>());
  table.add("v_cvt_i32_f32", conversion<I32, F32>());
  table.add("v_cvt_i32_f64", conversion<I32, F64>());
  table.add("v_cvt_u32_f32", conversion<U32, F32>());
  table.add("v_cvt_u32_f64", conversion<U32, F64>());
  table.add("v_cvt_i16_f16", conversion<I16, F16>());
  table.add("v_cvt_u16_f16", conversion<U16, F16>());

  table.add("v_cvt_flr_i32_f32",
            lanewise([](F32 x) { return saturated<I32>(std::floor(F64(x))); }));
  table.add("v_cvt_rpi_i32_f32",
            lanewise([](F32 x) { return saturated<I32>(std::floor(F64(x) + 0.5)); }));
  table.add("v_cvt_f32_ubyte0", byteToFloat<0>());
  table.add("v_cvt_f32_ubyte1", byteToFloat<1>());
  table.add("v_cvt_f32_ubyte2", byteToFloat<2>());
  table.add("v_cvt_f32_ubyte3", byteToFloat<3>());

  table.add("v_pack_b32_f16", lanewise([](F16 a, F16 b) { return pack(bitsOf(a), bitsOf(b)); }));
  table.add("v_cvt_pk_u16_u32",
            lanewise([](U32 a, U32 b) { return pack(saturated<U16>(a), saturated<U16>(b)); }));
  table.add("v_cvt_pk_i16_i32",
            lanewise([](I32 a, I32 b) { return pack(saturated<I16>(a), saturated<I16>(b)); }));
}

} // namespace tfaot::simulator::hsa
