#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/cpu/Processor.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime::cpu {

/// Of FPCR and FPSCR alike. With the other bits clear, they round to nearest and trap nothing.
constexpr uint32_t flushToZero = 1 << 24;

/// A bit of AT_HWCAP, or `assumed` without /proc. glibc has had getauxval only since 2.16.
static bool hasCapability(unsigned bit, bool assumed) {
  constexpr uintptr_t capabilities = 16;
  os::File file = os::File::openToRead("/proc/self/auxv");
  for (uintptr_t entry[2]; file.isOpen() && file.read(entry, sizeof(entry)) == sizeof(entry);)
    if (entry[0] == capabilities)
      return (entry[1] >> bit) & 1;
  return assumed;
}

#ifdef __aarch64__

static bool hasNeon() { return true; }
static bool hasDotProd() { return hasCapability(20, /*assumed=*/false); }
static uint32_t floatMode() { return __builtin_arm_rsr64("fpcr"); }
static void setFloatMode(uint32_t mode) { __builtin_arm_wsr64("fpcr", mode); }

#else

static bool hasNeon() { return hasCapability(12, /*assumed=*/true); }
static bool hasDotProd() { return false; }
static uint32_t floatMode() { return __builtin_arm_get_fpscr(); }
static void setFloatMode(uint32_t mode) { __builtin_arm_set_fpscr(mode); }

#endif

uint32_t supportedFeatures() {
  return (hasNeon() ? static_cast<uint32_t>(manifest::CpuFeature::Neon) : 0) |
         (hasDotProd() ? static_cast<uint32_t>(manifest::CpuFeature::DotProd) : 0);
}

Text<64> processorName() {
  Text<64> name;
  name.assign("%zu-bit ARM", 8 * sizeof(void *));
  return name;
}

void relax() { __builtin_arm_yield(); }

KernelFloatMode::KernelFloatMode() : saved(floatMode()) { setFloatMode(flushToZero); }

KernelFloatMode::~KernelFloatMode() { setFloatMode(saved); }

} // namespace tfaot::runtime::cpu
