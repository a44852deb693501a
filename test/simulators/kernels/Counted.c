// Kernels whose counts can be worked out by hand. `Counts.cpp` has the answers.

#include "test/simulators/kernels/Kernel.h"

typedef uint32_t Pair __attribute__((vector_size(8)));
typedef uint32_t Quad __attribute__((vector_size(16)));

#define OUT(Type, index) ((GLOBAL Type *)out)[index]

KERNEL(storesWords) { OUT(uint32_t, globalId()) = 1; }
KERNEL(storesEveryOtherWord) { OUT(uint32_t, 2 * globalId()) = 1; }
KERNEL(storesFarApart) { OUT(uint32_t, 64 * globalId()) = 1; }
KERNEL(storesAskew) { OUT(uint32_t, globalId() + 1) = 1; }
KERNEL(storesBackwards) { OUT(uint32_t, globalId() ^ 31) = 1; }
KERNEL(storesInOddLanes) {
  if (localId() % 2)
    OUT(uint32_t, globalId()) = 1;
}
KERNEL(copiesPairs) { OUT(Pair, globalId()) = ((GLOBAL const Pair *)in)[globalId()]; }
KERNEL(copiesQuads) { OUT(Quad, globalId()) = ((GLOBAL const Quad *)in)[globalId()]; }
KERNEL(loadsEachPairTwice) { OUT(Pair, globalId()) = ((GLOBAL const Pair *)in)[globalId() / 2]; }
KERNEL(loadsOneWord) { OUT(uint32_t, globalId()) = *(GLOBAL const uint32_t *)in; }

/// Each work-item writes an element, `stride` from its neighbour's. Then `readers` read each.
#define EXCHANGE(name, Type, stride, readers)                                                      \
  KERNEL(name) {                                                                                   \
    LOCAL volatile Type tile[GroupSize * (stride)];                                                \
    tile[localId() * (stride)] = (Type){1};                                                        \
    barrier();                                                                                     \
    OUT(Type, globalId()) = tile[localId() / (readers) * (stride)];                                \
  }

EXCHANGE(sharesBytes, uint8_t, 1, 1)
EXCHANGE(sharesWords, uint32_t, 1, 1)
EXCHANGE(sharesEveryOtherWord, uint32_t, 2, 1)
EXCHANGE(sharesColumn, uint32_t, 32, 1)
EXCHANGE(sharesPaddedColumn, uint32_t, 33, 1)
EXCHANGE(broadcastsColumn, uint32_t, 32, 16)
EXCHANGE(sharesPairs, Pair, 1, 1)
EXCHANGE(sharesQuads, Quad, 1, 1)
EXCHANGE(sharesEveryOtherQuad, Quad, 2, 1)

// AMD's chips move both with one instruction.
KERNEL(sharesTwoRows) {
  LOCAL uint32_t tile[2][GroupSize];
  tile[0][localId()] = localId();
  tile[1][localId()] = groupId();
  barrier();
  OUT(uint32_t, globalId()) = tile[0][localId() ^ 1] + tile[1][localId() ^ 1];
}

#define REPEAT(count) _Pragma("nounroll") for (int i = 0; i < (count); ++i)

static inline float multiplyAdd(float x) { return __builtin_fmaf(x, x, x); }

KERNEL(loops) {
  float x = multiplyAdd(localId());
  REPEAT(4) x = multiplyAdd(x);
  REPEAT(5) {
    x = multiplyAdd(x);
    REPEAT(3) x = multiplyAdd(multiplyAdd(x));
  }
  REPEAT(50) x *= x;
  OUT(float, globalId()) = x;
}

KERNEL(differsAtTheEnds) {
  float x = localId();
  REPEAT(groupId() == 0 ? 7 : groupId() == GroupCount - 1 ? 2 : 3) x = multiplyAdd(x);
  OUT(float, globalId()) = x;
}

// No lane is active for most of these.
KERNEL(issuesEachClass) {
#ifdef __NVPTX__
  __asm__ volatile(".reg .pred p; .reg .f32 f; .reg .b32 r; .reg .b64 a;"
                   "mov.pred p, 0; @p mad.lo.s32 r, r, r, r; @p mov.f32 f, f;"
                   "@p fma.rn.ftz.f32 f, f, f, f; @p add.f32 f, f, f; @p cvt.rn.f32.s32 f, r;"
                   "@p ld.global.f32 f, [a]; @p st.global.f32 [a], f;"
                   "@p ld.shared.f32 f, [a]; @p st.shared.f32 [a], f; bar.sync 0; @p exit;");
#else
  __asm__ volatile("s_mov_b64 exec, 0\n"
                   "v_mad_u32_u24 v0, v0, v0, v0\n v_mov_b32 v0, 1.0\n v_and_b32 v0, v0, v0\n"
                   "v_fma_f32 v0, v0, v0, v0\n v_add_f32 v0, v0, v0\n v_cvt_f32_i32 v0, v0\n"
                   "flat_load_dword v2, v[0:1]\n flat_store_dword v[0:1], v0\n"
                   "ds_read_b32 v3, v0\n ds_write_b32 v0, v0\n s_nop 0"
                   :
                   :
                   : "v0", "v1", "v2", "v3");
#endif
}
