// Where a session's tensors get host memory.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/os/Memory.h"

namespace tfaot::runtime {

/// The caller's, or else the system's.
struct Allocator {
  void *allocate(size_t bytes) const {
    if (!callbacks.allocate)
      return os::allocate(bytes);
    return callbacks.allocate(callbacks.context, bytes ? bytes : 1, os::memoryAlignment);
  }

  void release(void *memory) const {
    if (!callbacks.allocate)
      os::release(memory);
    else if (memory)
      callbacks.release(callbacks.context, memory);
  }

  void operator()(void *memory) const { release(memory); }

  tfaot_callbacks callbacks{};
};

} // namespace tfaot::runtime
