// Host memory.

#pragma once

#include <cstddef>
#include <cstdint>

namespace tfaot::runtime::os {

/// A cache line, and the widest vector.
constexpr size_t memoryAlignment = 64;

constexpr size_t pageBytes = 4096;
/// What `allocate` gives of this size or more lies on huge pages, where the system has them.
constexpr size_t hugePageBytes = size_t{2} << 20;

/// Returns null only if there is no room, even for a size of 0.
void *allocate(size_t bytes);
void release(void *memory);

enum class Reading : uint8_t { Whole, Scattered };

/// Says how a piece of a mapped file will be read, so that the system fetches and maps it in large
/// or small pages.
void advise(const void *start, size_t bytes, Reading reading);

} // namespace tfaot::runtime::os
