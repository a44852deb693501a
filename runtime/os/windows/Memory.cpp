#include "runtime/os/Memory.h"

#include <malloc.h>

namespace tfaot::runtime::os {

void *allocate(size_t bytes) { return _aligned_malloc(bytes ? bytes : 1, memoryAlignment); }

void release(void *memory) { _aligned_free(memory); }

// Windows 7 takes no advice on mapped files.
void advise(const void *start, size_t bytes, Reading reading) {}

} // namespace tfaot::runtime::os
