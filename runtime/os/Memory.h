// Host memory.

#pragma once

#include <cstddef>

namespace tfaot::runtime::os {

/// A cache line, and the widest vector.
constexpr size_t memoryAlignment = 64;

/// What `allocate` gives of this size or more lies on huge pages, where the system has them.
constexpr size_t hugePageBytes = size_t{2} << 20;

/// Returns null only if there is no room, even for a size of 0.
void *allocate(size_t bytes);
void release(void *memory);

} // namespace tfaot::runtime::os
