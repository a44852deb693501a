// What only PTX kernels may have: calls, and arrays on the stack, reached by generic addresses.

#include "test/simulators/kernels/Kernel.h"

typedef struct {
  uint32_t low, high;
  uint64_t sum;
} Triple;

__attribute__((noinline)) static Triple add(Triple triple, const uint64_t *word, int8_t factor) {
  if (*word % 3 == 0)
    return (Triple){triple.high, triple.low, triple.sum};
  triple.sum += *word * factor;
  return triple;
}

KERNEL(calls) {
  LOCAL uint64_t shared[GroupSize];
  GLOBAL const uint64_t *operands = in + globalId() * OperandCount;
  uint64_t stack[16];
  for (int i = 0; i < 16; ++i)
    stack[i] = operands[0] >> i;
  shared[localId()] = operands[1];
  barrier();

  Triple triple = {operands[0], operands[1], 0};
  triple = add(triple, &stack[operands[1] % 16], operands[0]);
  triple = add(triple, (const uint64_t *)&shared[localId() ^ 64], -3);
  if (localId() % 2)
    triple = add(triple, (const uint64_t *)operands, operands[1]);
  out[globalId() * ResultCount] = triple.sum;
  out[globalId() * ResultCount + 1] = triple.low;
}
