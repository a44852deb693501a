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

} // namespace tfaot::runtime::os
