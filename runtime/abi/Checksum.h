// A checksum that detects corruption. It is not cryptographic.

#pragma once

#include <cstdint>
#include <span>

namespace tfaot::runtime {

constexpr uint64_t emptyChecksum = 0xcbf29ce484222325;

/// FNV-1a, of 64 bits. `sum` is that of the bytes which came before.
inline uint64_t checksum(const void *start, size_t bytes, uint64_t sum = emptyChecksum) {
  constexpr uint64_t prime = 0x100000001b3;
  for (uint8_t byte : std::span(static_cast<const uint8_t *>(start), bytes))
    sum = (sum ^ byte) * prime;
  return sum;
}

} // namespace tfaot::runtime
