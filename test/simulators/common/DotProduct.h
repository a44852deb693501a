#pragma once

#include <cstdint>

namespace tfaot::simulator {

/// Of the four bytes of `a`, each a `Left`, and the four signed ones of `b`.
template <typename Left>
int32_t dotOfBytes(uint32_t a, uint32_t b) {
  int32_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum += static_cast<Left>(a >> shift) * static_cast<int8_t>(b >> shift);
  return sum;
}

} // namespace tfaot::simulator
