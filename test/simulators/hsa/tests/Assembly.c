// Kernels that C alone cannot say. They are compiled with denormals flushed.

#include "test/simulators/kernels/Kernel.h"

#ifdef __GFX10__
#define FOR_CHIP(gcn3, rdna2) rdna2
#else
#define FOR_CHIP(gcn3, rdna2) gcn3
#endif

/// Runs `code` on the low words of the operands. Its result is %0, which starts out as all ones.
#define INSTRUCTION(name, code)                                                                    \
  KERNEL(name) {                                                                                   \
    uint32_t result = -1;                                                                          \
    __asm__(code : "+&v"(result) : "v"((uint32_t)in[0]), "v"((uint32_t)in[1]) : "vcc");            \
    out[globalId()] = result;                                                                      \
  }

INSTRUCTION(toInteger, "v_cvt_i32_f32 %0, %1")
INSTRUCTION(toUnsigned, "v_cvt_u32_f32 %0, %1")
INSTRUCTION(multiply, "v_mul_f32 %0, %1, %2")
INSTRUCTION(addClamped, "v_add_f32 %0, -|%1|, %2 clamp")
INSTRUCTION(minimum, "v_min_f32 %0, %1, %2")
INSTRUCTION(multiply24, "v_mul_hi_i32_i24 %0, %1, %2")
INSTRUCTION(addHalves, FOR_CHIP("v_add_u16", "v_add_nc_u16") " %0, %1, %2")
INSTRUCTION(moveField,
            "v_mov_b32_sdwa %0, sext(%1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1")
INSTRUCTION(subtractReversed,
            FOR_CHIP("s_mov_b64 vcc, -1\n v_subbrev_u32 %0, vcc, %1, %2, vcc",
                     "s_mov_b32 vcc_lo, -1\n v_subrev_co_ci_u32 %0, vcc_lo, %1, %2, vcc_lo"))

INSTRUCTION(usesUnknownInstruction, "v_cubeid_f32 %0, %1, %2, %2")
INSTRUCTION(usesUnknownModifier, "v_add_f32 %0, %1, %2 mul:2")
INSTRUCTION(usesUnknownEncoding, ".long 0xffffffff")
INSTRUCTION(usesTooManyRegisters, "v_mov_b32 %0, v200")

KERNEL(lacksWait) {
  uint32_t word;
  __asm__ volatile(FOR_CHIP("flat_load_dword %0, %1", "global_load_dword %0, %1, off")
                   : "=v"(word)
                   : "v"(in));
  out[globalId()] = word;
}

// It has no local memory either, which is what RDNA notices.
KERNEL(lacksM0) { __asm__ volatile("ds_write_b32 %0, %0" : : "v"(4 * localId())); }

KERNEL(increment) { out[globalId()] = in[globalId()] + 1; }
