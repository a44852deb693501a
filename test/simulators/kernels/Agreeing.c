// Kernels that must give the same bits on a simulator as on the host. None has undefined behaviour
// for any operand. Compile with -ffp-contract=off -fno-math-errno -fno-strict-aliasing.

#include "test/simulators/kernels/Kernel.h"

#define OPERAND(k) in[globalId() * OperandCount + (k)]
#define RESULTS (out + globalId() * ResultCount)

#define INTEGERS(name, U, S)                                                                       \
  KERNEL(name) {                                                                                   \
    GLOBAL uint64_t *r = RESULTS;                                                                  \
    U a = OPERAND(0), b = OPERAND(1);                                                              \
    S x = a, y = b;                                                                                \
    unsigned bits = 8 * sizeof(U), shift = b % bits;                                               \
    *r++ = (U)(a + b);                                                                             \
    *r++ = (U)(a - b);                                                                             \
    *r++ = (U)(1U * a * b);                                                                        \
    *r++ = (U)(1U * a * a + b);                                                                    \
    *r++ = (S)(0U - a);                                                                            \
    *r++ = a & b;                                                                                  \
    *r++ = (U)(a | ~b);                                                                            \
    *r++ = a ^ b;                                                                                  \
    *r++ = (U)(1U * a << shift);                                                                   \
    *r++ = a >> shift;                                                                             \
    *r++ = x >> shift;                                                                             \
    *r++ = (U)(1U * a << shift | a >> (-shift % bits));                                            \
    *r++ = a < b ? a : b;                                                                          \
    *r++ = a > b ? a : b;                                                                          \
    *r++ = x < y ? x : y;                                                                          \
    *r++ = x > y ? x : y;                                                                          \
    *r++ = (U)(x < 0 ? 0U - a : a);                                                                \
    *r++ = (a < b) | (a >= b / 2) << 1 | (x <= y) << 2 | (x > y / 2) << 3 | (a == b) << 4;         \
    *r++ = (a >> 3) & 15;                                                                          \
    *r++ = (S)(1U * a << 2) >> 4;                                                                  \
    *r++ = __builtin_popcountg(a);                                                                 \
    *r++ = __builtin_clzg(a, (int)bits);                                                           \
    *r++ = __builtin_ctzg(a, (int)bits);                                                           \
    *r++ = b ? a / b : 0;                                                                          \
    *r++ = (U)(b + 1) ? a % (U)(b + 1) : 0;                                                        \
    *r++ = y != 0 && y != -1 ? x / y : 0;                                                          \
    *r++ = x != 0 && x != -1 ? y % x : 0;                                                          \
    *r++ = a / 7;                                                                                  \
    *r++ = x / 7;                                                                                  \
    *r++ = x % 8;                                                                                  \
  }

INTEGERS(integers8, uint8_t, int8_t)
INTEGERS(integers16, uint16_t, int16_t)
INTEGERS(integers32, uint32_t, int32_t)
INTEGERS(integers64, uint64_t, int64_t)

KERNEL(wideIntegers) {
  GLOBAL uint64_t *r = RESULTS;
  uint64_t a = OPERAND(0), b = OPERAND(1);
  *r++ = (uint64_t)(uint32_t)a * (uint32_t)b;
  *r++ = (int64_t)(int32_t)a * (int32_t)b;
  *r++ = (uint64_t)(uint32_t)a * (uint32_t)(b >> 32) + b;
  *r++ = (int16_t)a * (int16_t)b;
  *r++ = (unsigned __int128)a * b >> 64;
  *r++ = (__int128)(int64_t)a * (int64_t)b >> 64;
  *r++ = (((unsigned __int128)a << 64 | b) + ((unsigned __int128)b << 63 | a)) >> 64;
  *r++ = __builtin_bswap32(a);
  *r++ = __builtin_bswap64(b);
  *r++ = __builtin_bitreverse32(a);
  *r++ = __builtin_bitreverse64(b);
  *r++ = (uint32_t)((a << 32 | (uint32_t)b) >> (b >> 32 & 31));
}

// Hardware differs in which NaN it gives, and C leaves open which zero is the lesser.
static inline float toFloat(uint64_t word) { return __builtin_bit_cast(float, (uint32_t)word); }
static inline double toDouble(uint64_t word) { return __builtin_bit_cast(double, word); }
static inline uint64_t ofFloat(float x) { return x != x ? 1 : __builtin_bit_cast(uint32_t, x); }
static inline uint64_t ofDouble(double x) { return x != x ? 1 : __builtin_bit_cast(uint64_t, x); }

#define FLOATS(name, T, to, of, suffix)                                                            \
  KERNEL(name) {                                                                                   \
    GLOBAL uint64_t *r = RESULTS;                                                                  \
    T a = to(OPERAND(0)), b = to(OPERAND(1));                                                      \
    *r++ = of(a + b);                                                                              \
    *r++ = of(a - b);                                                                              \
    *r++ = of(a * b);                                                                              \
    *r++ = of(a / b);                                                                              \
    *r++ = of(1 / a);                                                                              \
    *r++ = of(-a);                                                                                 \
    *r++ = of(__builtin_fma##suffix(a, b, -(a * b)));                                              \
    *r++ = of(__builtin_sqrt##suffix(a));                                                          \
    *r++ = of(__builtin_fabs##suffix(a));                                                          \
    *r++ = of(__builtin_copysign##suffix(a, b));                                                   \
    *r++ = of(__builtin_floor##suffix(a));                                                         \
    *r++ = of(__builtin_ceil##suffix(a));                                                          \
    *r++ = of(__builtin_trunc##suffix(a));                                                         \
    *r++ = of(__builtin_rint##suffix(a));                                                          \
    *r++ = of(__builtin_fmin##suffix(a + 0, b + 0));                                               \
    *r++ = of(__builtin_fmax##suffix(a + 0, b + 0));                                               \
    *r++ = of(__builtin_elementwise_minimum(a, b));                                                \
    *r++ = of(__builtin_elementwise_maximum(a, b));                                                \
    *r++ = (a < b) | (a <= b) << 1 | (a == b) << 2 | (a > b) << 3 | (a >= b) << 4;                 \
    *r++ = !(a < -b) | !(a <= -b) << 1 | (a != -b) << 2 | !(a > -b) << 3 | !(a >= -b) << 4;        \
    *r++ = __builtin_isunordered(a, b) | __builtin_islessgreater(a, b) << 1;                       \
  }

FLOATS(floats, float, toFloat, ofFloat, f)
FLOATS(doubles, double, toDouble, ofDouble, )

KERNEL(conversions) {
  GLOBAL uint64_t *r = RESULTS;
  uint64_t a = OPERAND(0);
  float f = toFloat(OPERAND(1));
  double d = toDouble(OPERAND(1));
  *r++ = ofFloat((int8_t)a);
  *r++ = ofFloat((uint8_t)a);
  *r++ = ofFloat((int16_t)a);
  *r++ = ofFloat((int32_t)a);
  *r++ = ofFloat((uint32_t)a);
  *r++ = ofFloat((int64_t)a);
  *r++ = ofFloat(a);
  *r++ = ofDouble((int32_t)a);
  *r++ = ofDouble((uint32_t)a);
  *r++ = ofDouble((int64_t)a);
  *r++ = ofDouble(a);
  *r++ = ofDouble(f);
  *r++ = ofFloat(d);
  *r++ = f > -0x1p15F && f < 0x1p15F ? (int16_t)f : 0;
  *r++ = f >= -0x1p31F && f < 0x1p31F ? (int32_t)f : 0;
  *r++ = f > -1 && f < 0x1p32F ? (uint32_t)f : 0;
  *r++ = f >= -0x1p63F && f < 0x1p63F ? (int64_t)f : 0;
  *r++ = f > -1 && f < 0x1p64F ? (uint64_t)f : 0;
  *r++ = d >= -0x1p31 && d < 0x1p31 ? (int32_t)d : 0;
  *r++ = d > -1 && d < 0x1p32 ? (uint32_t)d : 0;
  *r++ = d >= -0x1p63 && d < 0x1p63 ? (int64_t)d : 0;
  *r++ = d > -1 && d < 0x1p64 ? (uint64_t)d : 0;
}

typedef uint32_t Words __attribute__((ext_vector_type(4)));

KERNEL(accessWidths) {
  static const uint16_t primes[8] = {2, 3, 5, 7, 11, 13, 257, 65521};
  GLOBAL uint64_t *r = RESULTS;
  GLOBAL const uint64_t *operands = &OPERAND(0);
  uint32_t i = localId();
  r[0] = ((GLOBAL const int8_t *)operands)[i % 16];
  r[1] = ((GLOBAL const uint8_t *)operands)[(i + 1) % 16];
  r[2] = ((GLOBAL const int16_t *)operands)[i % 8];
  r[3] = ((GLOBAL const uint16_t *)operands)[(i + 1) % 8];
  r[4] = ((GLOBAL const int32_t *)operands)[i % 4];
  r[5] = primes[operands[0] % 8];
  ((GLOBAL uint8_t *)&r[6])[i % 8] = operands[0];
  ((GLOBAL uint16_t *)&r[7])[i % 4] = operands[1];
  *(GLOBAL Words *)&r[8] = (*(GLOBAL const Words *)operands).wzyx + i;
}

KERNEL(divergence) {
  GLOBAL uint64_t *r = RESULTS;
  uint32_t n = OPERAND(0) % 1000 + 1, b = OPERAND(1), steps = 0;
  if (b % 11 == 3)
    return;
  for (; n != 1 && steps < b % 97; ++steps) {
    if (n % 2) {
      n = 3 * n + 1;
      r[steps % 8] += n;
      continue;
    }
    for (uint32_t k = 0; k < n % 5; ++k)
      r[8 + k] ^= n + steps;
    if (n % 37 == 0)
      break;
    n /= 2;
  }
  switch (b % 7) {
  case 0:
    r[16] = n;
    break;
  case 1:
    r[17] = b;
    __attribute__((fallthrough));
  case 2:
    r[18] = n * b;
    break;
  case 3:
    r[19] = n - b;
    return;
  case 5:
    r[20] = n ^ b;
    break;
  default:
    r[21] = 1;
  }
  r[22] = steps;
}

KERNEL(localMemory) {
  LOCAL uint64_t sums[GroupSize];
  LOCAL uint8_t bytes[GroupSize];
  LOCAL Words vectors[GroupSize];
  GLOBAL uint64_t *r = RESULTS;
  uint32_t i = localId();
  sums[i] = OPERAND(0);
  bytes[i] = OPERAND(1);
  vectors[i] = *(GLOBAL const Words *)&OPERAND(0);
  barrier();
  for (uint32_t half = GroupSize / 2; half; half /= 2) {
    if (i < half)
      sums[i] += sums[i + half];
    barrier();
  }
  r[0] = sums[0];
  r[1] = bytes[GroupSize - 1 - i];
  *(GLOBAL Words *)&r[2] = vectors[i * 5 % GroupSize];
}
