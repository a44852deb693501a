#include "targets/cpu/CpuTarget.h"

#include "runtime/abi/Manifest_generated.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"

using namespace tfaot;

constexpr auto kAvx = static_cast<uint32_t>(manifest::CpuFeature::Avx);
constexpr auto kAvx2 = kAvx | static_cast<uint32_t>(manifest::CpuFeature::Avx2) |
                       static_cast<uint32_t>(manifest::CpuFeature::Fma) |
                       static_cast<uint32_t>(manifest::CpuFeature::F16c);
constexpr auto kAvx512 = kAvx2 | static_cast<uint32_t>(manifest::CpuFeature::Avx512);
constexpr auto kNeon = static_cast<uint32_t>(manifest::CpuFeature::Neon);
constexpr int64_t kKiB = 1024;

// The features are spelled out, and are exactly those that the runtime tests for: x86-64-v3 would
// also allow BMI and MOVBE, which some hypervisors hide.
constexpr CpuTarget kAvx512Target = {
    .name = "x86-64-avx512",
    .variant = "avx512",
    .products = "Intel Skylake-SP, Ice Lake and later Xeons; AMD Zen 4 and later",
    .architecture = &kAmd64,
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
    .convertsFloat16 = true,
    .dot = DotInstruction::Pmaddwd,
    .x86Integers = X86Integers::Avx2,
    .cacheBytes = 1024 * kKiB};
constexpr CpuTarget kAvx2Target = {
    .name = "x86-64-avx2",
    .variant = "avx2",
    .products = "Intel Haswell and later; AMD Excavator and Zen",
    .architecture = &kAmd64,
    .processor = "x86-64",
    // Gathers are slow on Zen and on patched Intel cores, and QEMU 7.2 gets some of them wrong.
    .features = "+avx2,+fma,+f16c,+prefer-no-gather",
    .tuning = "skylake",
    .requirements = kAvx2,
    .vectorBytes = 32,
    .vectorRegisters = 16,
    .hasFma = true,
    .hasBroadcastLoad = true,
    .hasMaskedMemory = true,
    .hasRounding = true,
    .convertsFloat16 = true,
    .dot = DotInstruction::Pmaddwd,
    .x86Integers = X86Integers::Avx2,
    .cacheBytes = 256 * kKiB};
constexpr CpuTarget kAArch64Target = {
    .name = "aarch64",
    .variant = "neon",
    .products = "every 64-bit ARM: Raspberry Pi 3 and later, Jetson, Graviton",
    .architecture = &kAArch64,
    .processor = "generic",
    .features = "+neon",
    .tuning = "generic",
    .requirements = 0,
    .vectorBytes = 16,
    .vectorRegisters = 32,
    .hasFma = true,
    .hasBroadcastLoad = true,
    .hasMaskedMemory = false,
    .hasRounding = true,
    .convertsFloat16 = true,
    .cacheBytes = 256 * kKiB};

/// `own` has the names and the features, `dot`, and what the runtime must find beyond `base`.
static constexpr CpuTarget withDot(CpuTarget base, const CpuTarget &own) {
  base.withoutDot = std::exchange(base.name, own.name);
  base.variant = own.variant;
  base.products = own.products;
  base.features = own.features;
  base.requirements |= own.requirements;
  base.dot = own.dot;
  return base;
}

constexpr CpuTarget kWideTarget = [] {
  CpuTarget wide = kAvx512Target;
  wide.name = "x86-64-wide";
  wide.variant = "wide";
  wide.products = "only for tests: the schedules of AVX-512 in the instructions of AVX2";
  wide.features = kAvx2Target.features;
  wide.integerBytes = kAvx2Target.integerBytes;
  wide.tuning = kAvx2Target.tuning;
  wide.requirements = kAvx2Target.requirements;
  return wide;
}();

static constexpr CpuTarget kTargets[] = {
    withDot(kAvx512Target,
            {.name = "x86-64-avx512vnni",
             .variant = "avx512vnni",
             .products = "for int8: Intel Cascade Lake and later Xeons; AMD Zen 4 and later",
             .features = "+avx512f,+avx512cd,+avx512bw,+avx512dq,+avx512vl,+avx512vnni",
             .requirements = static_cast<uint32_t>(manifest::CpuFeature::Avx512Vnni),
             .dot = DotInstruction::Vpdpbusd}),
    kAvx512Target,
    withDot(kAvx2Target, {.name = "x86-64-avxvnni",
                          .variant = "avxvnni",
                          .products = "for int8: Intel Alder Lake and later",
                          .features = "+avx2,+fma,+f16c,+prefer-no-gather,+avxvnni",
                          .requirements = static_cast<uint32_t>(manifest::CpuFeature::AvxVnni),
                          .dot = DotInstruction::Vpdpbusd}),
    kAvx2Target,
    kWideTarget,
    {.name = "x86-64-avx",
     .variant = "avx",
     .products = "Intel Sandy Bridge and Ivy Bridge; AMD Bulldozer and Jaguar",
     .architecture = &kAmd64,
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
     .dot = DotInstruction::Pmaddwd,
     .x86Integers = X86Integers::Avx,
     .integerBytes = 16,
     .cacheBytes = 256 * kKiB},
    {.name = "x86-64-sse2",
     .variant = "sse2",
     .products = "every x86-64 CPU: Core 2, Nehalem, Atom, Celeron; Phenom, A6-3650",
     .architecture = &kAmd64,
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
     .dot = DotInstruction::Pmaddwd,
     .x86Integers = X86Integers::Sse2,
     .cacheBytes = 256 * kKiB},
    {.name = "i686",
     .variant = "sse2",
     .products = "32-bit x86 with SSE2: Pentium 4 and M, Athlon 64, the first Atoms",
     .architecture = &kI686,
     .processor = "pentium4",
     .features = "",
     .tuning = "generic",
     .requirements = 0,
     .vectorBytes = 16,
     .vectorRegisters = 8,
     .hasFma = false,
     .hasBroadcastLoad = false,
     .hasMaskedMemory = false,
     .hasRounding = false,
     .dot = DotInstruction::Pmaddwd,
     .x86Integers = X86Integers::Sse2,
     .cacheBytes = 256 * kKiB},
    withDot(kAArch64Target,
            {.name = "aarch64-dotprod",
             .variant = "dotprod",
             .products = "for int8: Cortex-A55, A75 and later; Raspberry Pi 5, Graviton 2",
             .features = "+neon,+dotprod",
             .requirements = static_cast<uint32_t>(manifest::CpuFeature::DotProd),
             .dot = DotInstruction::Sdot}),
    kAArch64Target,
    {.name = "armv7",
     .variant = "neon",
     .products = "32-bit ARM with NEON: Raspberry Pi 2, BeagleBone, i.MX 6",
     .architecture = &kArmV7,
     .processor = "generic",
     .features = "+neon,+vfp3",
     .tuning = "generic",
     .requirements = kNeon,
     .vectorBytes = 16,
     .vectorRegisters = 16,
     .hasFma = false,
     .hasBroadcastLoad = true,
     .hasMaskedMemory = false,
     .hasRounding = false,
     .cacheBytes = 256 * kKiB},
    {.name = "cortex-m4",
     .variant = "scalar",
     .products = "Cortex-M4F, M7 and M33 microcontrollers, with --os=none",
     .architecture = &kCortexM4,
     .processor = "cortex-m4",
     .features = "",
     .tuning = "cortex-m4",
     .requirements = 0,
     // LLVM keeps each vector in four of the 32 registers.
     .vectorBytes = 16,
     .vectorRegisters = 8,
     .hasFma = true,
     .hasBroadcastLoad = true,
     .hasMaskedMemory = false,
     .hasRounding = false,
     .cacheBytes = 16 * kKiB,
     .hasVirtualMemory = false,
     // Groups are there to save RAM, and most of what a tile touches is weights in flash.
     .groupBytes = 256 * kKiB},
};

llvm::ArrayRef<CpuTarget> tfaot::cpuTargets() { return kTargets; }

const CpuTarget &tfaot::baselineCpu(const Architecture &architecture) {
  return *llvm::find_if(llvm::reverse(kTargets), [&](const CpuTarget &target) {
    return target.architecture == &architecture;
  });
}

const CpuTarget &tfaot::nativeCpu() {
  llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  // The machine does not report those that only steer LLVM's choices.
  auto isThere = [&](llvm::StringRef feature) {
    return !feature.consume_front("+") || !present.contains(feature) || present.lookup(feature);
  };
  return *llvm::find_if(kTargets, [&](const CpuTarget &target) {
    return llvm::all_of(llvm::split(target.features, ','), isThere);
  });
}
