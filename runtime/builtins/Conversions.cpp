// Between 64-bit integers and floats, for which 32-bit ARM has no instructions.

#include <stdint.h>

namespace {

template <typename Float>
uint64_t truncate(Float value) {
  constexpr Float wordRange = 0x1p32;
  auto high = static_cast<uint32_t>(value / wordRange);
  return uint64_t{high} << 32 | static_cast<uint32_t>(value - static_cast<Float>(high) * wordRange);
}

template <typename Float>
uint64_t truncateSigned(Float value) {
  return value < 0 ? -truncate(-value) : truncate(value);
}

} // namespace

/// They take floats in integer registers, whatever the convention of the rest.
#define HELPER extern "C" [[gnu::pcs("aapcs")]]

HELPER uint64_t __aeabi_f2ulz(float value) { return truncate(value); }
HELPER uint64_t __aeabi_f2lz(float value) { return truncateSigned(value); }

HELPER float __aeabi_ul2f(uint64_t value) {
  // The lowest bit remembers those that are shifted out, so that it rounds only once.
  float scale = 1;
  for (; value > UINT32_MAX; scale *= 2)
    value = value >> 1 | (value & 1);
  return static_cast<float>(static_cast<uint32_t>(value)) * scale;
}

HELPER float __aeabi_l2f(int64_t value) {
  return value < 0 ? -__aeabi_ul2f(-static_cast<uint64_t>(value)) : __aeabi_ul2f(value);
}

// Without float64 in hardware, the firmware's own toolchain has all that it takes.
#if __ARM_FP & 8

HELPER uint64_t __aeabi_d2ulz(double value) { return truncate(value); }
HELPER uint64_t __aeabi_d2lz(double value) { return truncateSigned(value); }

HELPER double __aeabi_ul2d(uint64_t value) {
  return static_cast<uint32_t>(value >> 32) * 0x1p32 + static_cast<uint32_t>(value);
}

HELPER double __aeabi_l2d(int64_t value) {
  return static_cast<int32_t>(value >> 32) * 0x1p32 + static_cast<uint32_t>(value);
}

#endif
