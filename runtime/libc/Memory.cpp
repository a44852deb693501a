// The runtime allocates seldom and keeps what it has, so each block is a mapping.

#include "runtime/libc/SystemCall.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

using namespace tfaot::libc;

namespace {

/// It lies just before its block.
struct Mapping {
  long start;
  size_t bytes;
};

#ifdef SYS_mmap2
constexpr long mapCall = SYS_mmap2;
#else
constexpr long mapCall = SYS_mmap;
#endif

} // namespace

int posix_memalign(void **memory, size_t alignment, size_t bytes) noexcept {
  if (__builtin_add_overflow(bytes, alignment + sizeof(Mapping), &bytes))
    return ENOMEM;
  long start =
      quietCall(mapCall, 0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (isFailure(start))
    return ENOMEM;
  uintptr_t block = (start + sizeof(Mapping) + alignment - 1) & -alignment;
  reinterpret_cast<Mapping *>(block)[-1] = {start, bytes};
  *memory = reinterpret_cast<void *>(block);
  return 0;
}

void free(void *memory) noexcept {
  if (const auto *block = static_cast<Mapping *>(memory))
    quietCall(SYS_munmap, block[-1].start, block[-1].bytes);
}

int madvise(void *start, size_t bytes, int advice) noexcept {
  return call(SYS_madvise, start, bytes, advice);
}
