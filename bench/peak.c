/* Prints the GFLOP/s of one core on arithmetic that waits for nothing. Its compiler flags choose
 * the instructions. */

#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { lanes = 16 };
#elif defined(__AVX__)
enum { lanes = 8 };
#else
enum { lanes = 4 };
#endif

/* Enough chains to fill four pipes for three cycles or two for five, within 16 registers. */
enum { chains = 14 };
/* About a tenth of a second, like a turn of the code that it is compared with. */
enum { steps = 1 << 26 };

typedef float Vector __attribute__((vector_size(lanes * sizeof(float))));

/* Keeps the value in a register, and the compiler from knowing or dropping it. */
#define HIDE(value) __asm__ volatile("" : "+v"(value))

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#if defined(__AVX__)
enum { operationsPerStep = 2 * chains * lanes };
static Vector advance(Vector value, Vector one, int chain) {
  (void)chain;
  return value + one * one;
}
#else
/* As many multiplications as additions, and none of the copies that a real product needs. */
enum { operationsPerStep = chains * lanes };
static Vector advance(Vector value, Vector one, int chain) {
  return chain % 2 ? value * one : value + one;
}
#endif

int main(void) {
  Vector one = (Vector){0} + 1;
  Vector values[chains];
  for (int chain = 0; chain < chains; ++chain)
    values[chain] = one;

  double start = now();
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 16
    for (int chain = 0; chain < chains; ++chain) {
      HIDE(one);
      Vector value = advance(values[chain], one, chain);
      HIDE(value);
      values[chain] = value;
    }
  }
  printf("%f\n", 1e-9 * steps * operationsPerStep / (now() - start));
}
