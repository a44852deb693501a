// The divisions that LLVM calls for where a 32-bit processor has no instruction.

#include <stdint.h>

namespace {

/// One bit at a time. The divisor is not 0.
template <typename Word>
Word divide(Word dividend, Word divisor, Word &remainder) {
  Word bit = 1;
  for (; divisor <= dividend >> 1; bit <<= 1)
    divisor <<= 1;
  Word quotient = 0;
  for (; bit != 0; bit >>= 1, divisor >>= 1) {
    if (dividend >= divisor) {
      dividend -= divisor;
      quotient |= bit;
    }
  }
  remainder = dividend;
  return quotient;
}

template <typename Word>
Word negatedIf(bool condition, Word word) {
  return condition ? -word : word;
}

template <typename Signed, typename Word>
Word divideSigned(Signed dividend, Signed divisor, Word *remainder,
                  Word (*divideUnsigned)(Word, Word, Word *)) {
  Word quotient = divideUnsigned(negatedIf<Word>(dividend < 0, dividend),
                                 negatedIf<Word>(divisor < 0, divisor), remainder);
  *remainder = negatedIf(dividend < 0, *remainder);
  return negatedIf((dividend < 0) != (divisor < 0), quotient);
}

uint32_t divide32(uint32_t dividend, uint32_t divisor, uint32_t *remainder) {
#if defined(__i386__) || defined(__ARM_FEATURE_IDIV)
  *remainder = dividend % divisor;
  return dividend / divisor;
#else
  return divisor ? divide(dividend, divisor, *remainder) : *remainder = 0;
#endif
}

} // namespace

extern "C" {

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder) {
  if ((dividend | divisor) > UINT32_MAX)
    return divisor ? divide(dividend, divisor, *remainder) : *remainder = 0;
  uint32_t rest = 0;
  uint32_t quotient = divide32(dividend, divisor, &rest);
  *remainder = rest;
  return quotient;
}

int64_t __divmoddi4(int64_t dividend, int64_t divisor, uint64_t *remainder) {
  return divideSigned(dividend, divisor, remainder, __udivmoddi4);
}

#ifdef __i386__

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
  uint64_t remainder = 0;
  return __udivmoddi4(dividend, divisor, &remainder);
}

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
  __udivmoddi4(dividend, divisor, &divisor);
  return divisor;
}

int64_t __divdi3(int64_t dividend, int64_t divisor) {
  uint64_t remainder = 0;
  return __divmoddi4(dividend, divisor, &remainder);
}

int64_t __moddi3(int64_t dividend, int64_t divisor) {
  uint64_t remainder = 0;
  __divmoddi4(dividend, divisor, &remainder);
  return remainder;
}

#else

/// The quotient comes back in the first register, and the remainder in the second.
uint64_t __aeabi_uidivmod(uint32_t dividend, uint32_t divisor) {
  uint32_t remainder = 0;
  uint32_t quotient = divide32(dividend, divisor, &remainder);
  return uint64_t{remainder} << 32 | quotient;
}

uint64_t __aeabi_idivmod(int32_t dividend, int32_t divisor) {
  uint32_t remainder = 0;
  uint32_t quotient = divideSigned(dividend, divisor, &remainder, divide32);
  return uint64_t{remainder} << 32 | quotient;
}

uint32_t __aeabi_uidiv(uint32_t a, uint32_t b) { return __aeabi_uidivmod(a, b); }
uint32_t __aeabi_idiv(int32_t a, int32_t b) { return __aeabi_idivmod(a, b); }

/// These two return four registers, which C cannot say.
#define RETURN_WITH_REMAINDER(function)                                                            \
  asm("push {r4, lr}; sub sp, #16; add r4, sp, #8; str r4, [sp]; bl " #function ";"                \
      "ldrd r2, r3, [sp, #8]; add sp, #16; pop {r4, pc}")

[[gnu::naked]] void __aeabi_uldivmod() { RETURN_WITH_REMAINDER(__udivmoddi4); }
[[gnu::naked]] void __aeabi_ldivmod() { RETURN_WITH_REMAINDER(__divmoddi4); }

#endif
}
