#include "runtime/os/Memory.h"

#include <cstdlib>
#include <sys/mman.h>

namespace tfaot::runtime::os {

void *allocate(size_t bytes) {
  // Kernels stride through large tensors, and would miss the TLB all the time on small pages.
  bool isHuge = bytes >= hugePageBytes;
  void *memory = nullptr;
  if (posix_memalign(&memory, isHuge ? hugePageBytes : memoryAlignment, bytes ? bytes : 1) != 0)
    return nullptr;
  if (isHuge)
    madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void release(void *memory) { free(memory); }

void advise(const void *start, size_t bytes, Reading reading) {
  if (bytes < hugePageBytes)
    return;
  size_t skipped = -reinterpret_cast<uintptr_t>(start) % pageBytes;
  void *pages = const_cast<char *>(static_cast<const char *>(start)) + skipped;
  bytes = (bytes - skipped) / pageBytes * pageBytes;
  madvise(pages, bytes, reading == Reading::Whole ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  if (reading == Reading::Scattered)
    madvise(pages, bytes, MADV_RANDOM);
}

} // namespace tfaot::runtime::os
