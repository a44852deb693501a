// Memory in which each thread's kernels keep what they are working on.

#pragma once

#include "runtime/support/Array.h"

namespace tfaot::runtime::cpu {

class Workspaces {
public:
  /// Touches none of it, so a thread that never runs costs only addresses.
  [[nodiscard]] bool allocate(size_t threads, size_t bytesEach) {
    // Prefetchers stop at a page's end, and so take no lines from the next thread.
    stride = roundUp(bytesEach, os::pageBytes);
    size_t bytes = threads * stride;
    return memory.resize(bytes < minBytesOnHugePage ? bytes : roundUp(bytes, os::hugePageBytes));
  }

  void *of(size_t thread) { return memory.data() + thread * stride; }

private:
  /// What the first-level TLB reaches with small pages.
  static constexpr size_t minBytesOnHugePage = 64 * os::pageBytes;

  static size_t roundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

  Array<char> memory;
  size_t stride = 0;
};

} // namespace tfaot::runtime::cpu
