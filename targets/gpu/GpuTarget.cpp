#include "targets/gpu/GpuTarget.h"

using namespace tfaot;
using llvm::StringRef;

constexpr int64_t kKiB = 1024;

/// `name` is also LLVM's name for the processor.
static constexpr GpuTarget amd(StringRef name, int64_t waveSize, int64_t computeUnits,
                               StringRef products) {
  return {.name = name,
          .products = products,
          .fallback = "opencl-c",
          .lowering = GpuLowering::Amdgpu,
          .groupSize = 256,
          .waveSize = waveSize,
          .localBytes = 64 * kKiB,
          .computeUnits = computeUnits};
}

/// `name` is also LLVM's and ptxas's name for the processor.
static constexpr GpuTarget nvidia(StringRef name, int64_t computeUnits, StringRef products) {
  return {.name = name,
          .products = products,
          .lowering = GpuLowering::Nvptx,
          .groupSize = 256,
          .waveSize = 32,
          .localBytes = 48 * kKiB,
          .computeUnits = computeUnits};
}

/// The device is unknown until run time, so the wave is the widest there is.
static constexpr GpuTarget openCl(StringRef variant, int64_t groupSize, int64_t localBytes,
                                  int64_t computeUnits) {
  return {.name = "opencl-c",
          .variant = variant,
          .products = "any device with an OpenCL 1.1 driver",
          .lowering = GpuLowering::OpenClC,
          .groupSize = groupSize,
          .waveSize = 64,
          .localBytes = localBytes,
          .computeUnits = computeUnits};
}

static constexpr GpuTarget kTargets[] = {
    amd("gfx803", 64, 36, "Radeon RX 460 to 590, R9 Fury and Nano"),
    nvidia("sm_86", 46, "GeForce RTX 3050 to 3090, RTX A2000 to A6000, A10, A40"),
    openCl("", 256, 32 * kKiB, 16),
    openCl("minimal", 64, 16 * kKiB, 4),
};

llvm::ArrayRef<GpuTarget> tfaot::gpuTargets() { return kTargets; }
