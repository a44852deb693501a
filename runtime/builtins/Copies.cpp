// What LLVM calls to copy and fill memory, where there is no C library.

#include <stddef.h>

extern "C" {

void *memcpy(void *to, const void *from, size_t bytes) {
  constexpr size_t word = sizeof(size_t);
  auto *next = static_cast<char *>(to);
  const auto *source = static_cast<const char *>(from);
  for (; bytes >= word; bytes -= word, next += word, source += word)
    __builtin_memcpy_inline(next, source, word);
  while (bytes-- > 0)
    *next++ = *source++;
  return to;
}

void *memmove(void *to, const void *from, size_t bytes) {
  for (size_t done = 0; done < bytes; ++done) {
    size_t place = to < from ? done : bytes - 1 - done;
    static_cast<char *>(to)[place] = static_cast<const char *>(from)[place];
  }
  return to;
}

void *memset(void *to, int value, size_t bytes) {
  while (bytes-- > 0)
    static_cast<char *>(to)[bytes] = static_cast<char>(value);
  return to;
}

#if defined(__arm__) && !defined(__linux__)
// The number is an alignment that the caller promises.
#define ARM_COPIES(number)                                                                         \
  void __aeabi_memcpy##number(void *to, const void *from, size_t n) { memcpy(to, from, n); }       \
  void __aeabi_memmove##number(void *to, const void *from, size_t n) { memmove(to, from, n); }     \
  void __aeabi_memset##number(void *to, size_t n, int value) { memset(to, value, n); }             \
  void __aeabi_memclr##number(void *to, size_t n) { memset(to, 0, n); }
ARM_COPIES()
ARM_COPIES(4)
ARM_COPIES(8)
#endif
}
