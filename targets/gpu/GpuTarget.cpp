#include "targets/gpu/GpuTarget.h"

using namespace tfaot;
using llvm::StringRef;
using enum GpuDot;

constexpr int64_t kKiB = 1024;

/// `name` is also LLVM's name for the processor.
static constexpr GpuTarget amd(StringRef name, int64_t waveSize, int64_t computeUnits,
                               StringRef products, GpuDot dot = None) {
  return {.name = name,
          .products = products,
          .fallbacks = "vulkan,opencl-c",
          .lowering = GpuLowering::Amdgpu,
          .groupSize = 256,
          .waveSize = waveSize,
          .sharedBytes = 64 * kKiB,
          .registers = 168,
          .computeUnits = computeUnits,
          .dot = dot};
}

/// `name` is also LLVM's and ptxas's name for the processor.
static constexpr GpuTarget nvidia(StringRef name, int64_t computeUnits, StringRef products,
                                  GpuDot dot = None) {
  return {.name = name,
          .products = products,
          .lowering = GpuLowering::Nvptx,
          .groupSize = 256,
          .waveSize = 32,
          .sharedBytes = 48 * kKiB,
          .registers = 168,
          .computeUnits = computeUnits,
          .dot = dot};
}

/// The device is unknown until run time, so the wave is the widest there is.
static constexpr GpuTarget openCl(StringRef name, GpuLowering lowering, StringRef products) {
  return {.name = name,
          .products = products,
          .lowering = lowering,
          .groupSize = 256,
          .waveSize = 64,
          .sharedBytes = 32 * kKiB,
          .registers = 100,
          .computeUnits = 16};
}

static constexpr GpuTarget withRegisters(int64_t registers, GpuTarget target) {
  target.registers = registers;
  return target;
}

static constexpr GpuTarget minimal(GpuTarget target) {
  target.variant = "minimal";
  target.groupSize = 64;
  target.sharedBytes = 16 * kKiB;
  target.computeUnits = 4;
  return target;
}

constexpr GpuTarget kSpirV =
    openCl("spirv", GpuLowering::SpirV, "OpenCL devices that take SPIR-V, as from version 2.1");
constexpr GpuTarget kSpir = openCl("spir", GpuLowering::Spir, "OpenCL devices with cl_khr_spir");
constexpr GpuTarget kOpenClC =
    openCl("opencl-c", GpuLowering::OpenClC, "any device with an OpenCL 1.1 driver");

/// Sized for an RX 580, with the shared memory that AMD's driver for Windows offers.
constexpr GpuTarget kVulkan{.name = "vulkan",
                            .products = "any GPU with a Vulkan 1.0 driver",
                            .lowering = GpuLowering::Vulkan,
                            .groupSize = 256,
                            .waveSize = 64,
                            .sharedBytes = 32 * kKiB,
                            .registers = 168,
                            .computeUnits = 36,
                            .roundsDivision = false};

/// Vulkan promises four storage buffers, and a launch's record takes one.
static constexpr GpuTarget minimalVulkan() {
  GpuTarget target = withRegisters(kOpenClC.registers, minimal(kVulkan));
  target.windows = 3;
  return target;
}

static constexpr GpuTarget kTargets[] = {
    amd("gfx801", 64, 8, "Carrizo and Bristol Ridge APUs"),
    amd("gfx802", 64, 28, "Radeon R9 285 and 380, FirePro W7100, S7100, S7150"),
    amd("gfx803", 64, 36, "Radeon RX 460 to 590, R9 Fury and Nano"),
    amd("gfx810", 64, 3, "Stoney Ridge APUs"),
    amd("gfx900", 64, 56, "Radeon RX Vega 56 and 64, Instinct MI25"),
    amd("gfx902", 64, 8, "Ryzen 2000 and 3000 and Athlon APUs (Raven Ridge, Picasso, Raven 2)"),
    amd("gfx904", 64, 20, "Radeon Pro Vega 16 and 20"),
    amd("gfx906", 64, 60, "Radeon VII, Radeon Pro VII, Instinct MI50 and MI60", Sdot4),
    amd("gfx908", 64, 120, "Instinct MI100", Sdot4),
    amd("gfx90a", 64, 104, "Instinct MI210, MI250, MI250X", Sdot4),
    amd("gfx90c", 64, 7, "Ryzen 4000 and 5000 APUs (Renoir, Cezanne)"),
    amd("gfx942", 64, 228, "Instinct MI300A, MI300X, MI325X", Sdot4),
    amd("gfx950", 64, 256, "Instinct MI350X, MI355X", Sdot4),
    amd("gfx1010", 32, 36, "Radeon RX 5600 to 5700 XT"),
    amd("gfx1011", 32, 36, "Radeon Pro V520, Radeon Pro 5600M", Sdot4),
    amd("gfx1012", 32, 22, "Radeon RX 5300 to 5500 XT", Sdot4),
    amd("gfx1013", 32, 24, "BC-250"),
    amd("gfx1030", 32, 60, "Radeon RX 6800 to 6950 XT, Radeon Pro W6800 and V620", Sdot4),
    amd("gfx1031", 32, 40, "Radeon RX 6700 to 6750 XT", Sdot4),
    amd("gfx1032", 32, 28, "Radeon RX 6600 to 6650 XT", Sdot4),
    amd("gfx1033", 32, 8, "Steam Deck", Sdot4),
    amd("gfx1034", 32, 16, "Radeon RX 6400 and 6500 XT", Sdot4),
    amd("gfx1035", 32, 12, "Radeon 660M and 680M (Rembrandt)", Sdot4),
    amd("gfx1036", 32, 2, "The graphics of desktop Ryzen 7000 and 9000", Sdot4),
    amd("gfx1100", 32, 84, "Radeon RX 7900 GRE to XTX, Radeon Pro W7800 and W7900", Sudot4),
    amd("gfx1101", 32, 54, "Radeon RX 7700 XT and 7800 XT, Radeon Pro W7700", Sudot4),
    amd("gfx1102", 32, 32, "Radeon RX 7600 and 7600 XT", Sudot4),
    amd("gfx1103", 32, 8, "Radeon 740M to 780M (Phoenix, Hawk Point)", Sudot4),
    amd("gfx1150", 32, 12, "Radeon 880M and 890M (Strix Point)", Sudot4),
    amd("gfx1151", 32, 32, "Radeon 8040S to 8060S (Strix Halo)", Sudot4),
    amd("gfx1152", 32, 8, "Radeon 840M and 860M (Krackan Point)", Sudot4),
    amd("gfx1153", 32, 2, "The smallest RDNA 3.5 APUs", Sudot4),
    amd("gfx1200", 32, 32, "Radeon RX 9060 and 9060 XT", Sudot4),
    amd("gfx1201", 32, 56, "Radeon RX 9070 and 9070 XT, Radeon AI Pro R9700", Sudot4),
    amd("gfx1250", 32, 64, "LLVM names no product"),
    amd("gfx1251", 32, 64, "LLVM names no product"),

    withRegisters(63, nvidia("sm_30", 7, "GeForce GTX 650 to 770, Tesla K10")),
    withRegisters(128, nvidia("sm_32", 1, "Jetson TK1")),
    nvidia("sm_35", 13, "GeForce GTX 780 and Titan, Tesla K20 and K40"),
    nvidia("sm_37", 13, "Tesla K80"),
    nvidia("sm_50", 5, "GeForce GTX 750 and 750 Ti, 830M to 960M, Tesla M10"),
    nvidia("sm_52", 13, "GeForce GTX 950 to 980 Ti, Tesla M40 and M60"),
    withRegisters(128, nvidia("sm_53", 1, "Jetson Nano and TX1")),
    nvidia("sm_60", 56, "Tesla P100, Quadro GP100"),
    nvidia("sm_61", 10, "GeForce GT 1030, GTX 1050 to 1080 Ti, Tesla P4 and P40", Dp4a),
    withRegisters(128, nvidia("sm_62", 2, "Jetson TX2", Dp4a)),
    nvidia("sm_70", 80, "Titan V, Tesla V100", Dp4a),
    nvidia("sm_72", 6, "Jetson AGX Xavier and Xavier NX", Dp4a),
    nvidia("sm_75", 30, "GeForce GTX 1650 to 1660 Ti, RTX 2060 to 2080 Ti, T4", Dp4a),
    nvidia("sm_80", 108, "A30, A100", Dp4a),
    nvidia("sm_86", 68, "GeForce RTX 3050 to 3090, RTX A2000 to A6000, A10, A40", Dp4a),
    nvidia("sm_87", 8, "Jetson Orin", Dp4a),
    nvidia("sm_88", 12, "LLVM names no product", Dp4a),
    nvidia("sm_89", 46, "GeForce RTX 4050 to 4090, RTX 6000 Ada, L4, L40", Dp4a),
    nvidia("sm_90", 114, "H100, H200, GH200", Dp4a),
    nvidia("sm_100", 148, "B200, GB200", Dp4a),
    nvidia("sm_101", 20, "Jetson Thor, as CUDA 12 names it", Dp4a),
    nvidia("sm_103", 148, "B300, GB300", Dp4a),
    nvidia("sm_110", 20, "Jetson Thor", Dp4a),
    nvidia("sm_120", 48, "GeForce RTX 5050 to 5090, RTX PRO 6000 Blackwell", Dp4a),
    nvidia("sm_121", 48, "DGX Spark (GB10)", Dp4a),

    kVulkan,
    minimalVulkan(),
    kSpirV,
    minimal(kSpirV),
    kSpir,
    minimal(kSpir),
    kOpenClC,
    minimal(kOpenClC),
};

llvm::ArrayRef<GpuTarget> tfaot::gpuTargets() { return kTargets; }
