// Kernels with one deliberate mistake each, which a simulator must report. `in` is written
// throughout, and `out` not at all.

#include "test/simulators/kernels/Kernel.h"

KERNEL(readsPastTheEnd) { out[globalId()] = in[globalId() * OperandCount + OperandCount]; }

KERNEL(writesPastTheEnd) { out[globalId() * ResultCount + ResultCount] = 1; }

KERNEL(readsMisaligned) {
  out[globalId()] = *(GLOBAL const uint32_t *)((GLOBAL const uint8_t *)in + localId());
}

KERNEL(readsUnwritten) { out[globalId()] += 1; }

KERNEL(readsUnwrittenLocal) {
  LOCAL uint32_t tile[2 * GroupSize];
  tile[localId()] = in[globalId()];
  barrier();
  out[globalId()] = tile[localId() + 1];
}

KERNEL(writesPastLocal) {
  LOCAL uint32_t tile[GroupSize];
  tile[localId() * 1024] = in[globalId()];
  barrier();
  out[globalId()] = tile[0];
}

// The neighbour is in the same wave, so hardware would hide this one.
KERNEL(lacksBarrierAfterWrite) {
  LOCAL volatile uint32_t tile[GroupSize];
  tile[localId()] = in[globalId()];
  out[globalId()] = tile[localId() ^ 1];
}

KERNEL(lacksBarrierAfterRead) {
  LOCAL volatile uint32_t tile[GroupSize];
  tile[localId()] = in[globalId()];
  barrier();
  out[globalId()] = tile[localId() ^ 1];
  tile[localId()] = 0;
}

KERNEL(writesOneLocalWordTogether) {
  LOCAL volatile uint32_t word;
  word = localId();
}

KERNEL(divergesAtBarrier) {
  if (localId() % 2)
    barrier();
  out[globalId()] = 1;
}
