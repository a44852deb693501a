// Memory in which each thread's kernels keep what they are working on.

#pragma once

#include "runtime/device/Allocator.h"

#include <memory>

namespace tfaot::runtime::cpu {

class Workspaces {
public:
  /// Touches none of it, so a thread that never runs costs only addresses.
  [[nodiscard]] bool allocate(size_t threads, size_t bytesEach, const Allocator &allocator = {}) {
    // Prefetchers stop at a page's end, and so take no lines from the next thread.
    stride = roundUp(bytesEach, os::pageBytes);
    ptrdiff_t bytes = 0;
    if (__builtin_mul_overflow(threads, stride, &bytes))
      return false;
    size_t unit = bytes < minBytesOnHugePage ? 1 : os::hugePageBytes;
    memory = {allocator.allocate(roundUp(bytes, unit)), allocator};
    return memory != nullptr;
  }

  void *of(size_t thread) { return static_cast<char *>(memory.get()) + thread * stride; }

private:
  /// What the first-level TLB reaches with small pages.
  static constexpr ptrdiff_t minBytesOnHugePage = 64 * os::pageBytes;

  static size_t roundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

  std::unique_ptr<void, Allocator> memory;
  size_t stride = 0;
};

} // namespace tfaot::runtime::cpu
