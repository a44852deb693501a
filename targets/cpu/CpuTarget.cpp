#include "targets/cpu/CpuTarget.h"

#include "runtime/abi/Manifest_generated.h"

using namespace tfaot;

constexpr auto kAvx = static_cast<uint32_t>(manifest::CpuFeature::Avx);
constexpr auto kAvx2 = kAvx | static_cast<uint32_t>(manifest::CpuFeature::Avx2) |
                       static_cast<uint32_t>(manifest::CpuFeature::Fma);
constexpr auto kAvx512 = kAvx2 | static_cast<uint32_t>(manifest::CpuFeature::Avx512);
constexpr llvm::StringLiteral kLinux = "x86_64-unknown-linux-gnu";
constexpr int64_t kKiB = 1024;

// The features are spelled out, and are exactly those that the runtime tests for: x86-64-v3 would
// also allow BMI and MOVBE, which some hypervisors hide.
static constexpr CpuTarget kTargets[] = {
    {.name = "x86-64-avx512",
     .variant = "avx512",
     .products = "Intel Skylake-SP, Ice Lake and later Xeons; AMD Zen 4 and later",
     .triple = kLinux,
     .processor = "x86-64",
     .features = "+avx512f,+avx512cd,+avx512bw,+avx512dq,+avx512vl",
     .tuning = "icelake-server",
     .requirements = kAvx512,
     .vectorBytes = 64,
     .vectorRegisters = 32,
     .hasFma = true,
     .hasBroadcastLoad = true,
     .hasMaskedMemory = true,
     .hasRounding = true,
     .cacheBytes = 1024 * kKiB},
    {.name = "x86-64-avx2",
     .variant = "avx2",
     .products = "Intel Haswell and later; AMD Excavator and Zen",
     .triple = kLinux,
     .processor = "x86-64",
     // Gathers are slow on Zen and on patched Intel cores, and QEMU 7.2 gets some of them wrong.
     .features = "+avx2,+fma,+prefer-no-gather",
     .tuning = "skylake",
     .requirements = kAvx2,
     .vectorBytes = 32,
     .vectorRegisters = 16,
     .hasFma = true,
     .hasBroadcastLoad = true,
     .hasMaskedMemory = true,
     .hasRounding = true,
     .cacheBytes = 256 * kKiB},
    {.name = "x86-64-avx",
     .variant = "avx",
     .products = "Intel Sandy Bridge and Ivy Bridge; AMD Bulldozer and Jaguar",
     .triple = kLinux,
     .processor = "x86-64",
     // Nearly all vectors are aligned, so LLVM should not load them in halves.
     .features = "+avx,-slow-unaligned-mem-32",
     .tuning = "sandybridge",
     .requirements = kAvx,
     .vectorBytes = 32,
     .vectorRegisters = 16,
     .hasFma = false,
     .hasBroadcastLoad = true,
     .hasMaskedMemory = true,
     .hasRounding = true,
     .cacheBytes = 256 * kKiB},
    {.name = "x86-64-sse2",
     .variant = "sse2",
     .products = "every x86-64 CPU: Core 2, Nehalem, Atom, Celeron; Phenom, A6-3650",
     .triple = kLinux,
     .processor = "x86-64",
     .features = "",
     .tuning = "generic",
     .requirements = 0,
     .vectorBytes = 16,
     .vectorRegisters = 16,
     .hasFma = false,
     .hasBroadcastLoad = false,
     .hasMaskedMemory = false,
     .hasRounding = false,
     .cacheBytes = 256 * kKiB},
};

llvm::ArrayRef<CpuTarget> tfaot::cpuTargets() { return kTargets; }

const CpuTarget &tfaot::baselineCpu() { return cpuTargets().back(); }
