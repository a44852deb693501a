#include "targets/gpu/GenerateGpu.h"

#include "targets/gpu/ChooseSchedules.h"
#include "targets/gpu/SharedMemory.h"
#include "targets/kernel/IndexWidth.h"
#include "targets/kernel/Kernel.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tfaot;
using manifest::BinaryFormat;

static llvm::Error checkIndexWidth(ModuleOp scheduled, const GpuTarget &target) {
  arith::ConstantOp wide = findWideIndex(scheduled, target.indexBits);
  if (!wide)
    return llvm::Error::success();
  return llvm::createStringError(
      llvm::formatv("kernel {0} needs the index {1}, but indices on {2} have {3} bits; use smaller "
                    "tensors or a CPU target",
                    wide->getParentOfType<func::FuncOp>().getSymName(),
                    cast<IntegerAttr>(wide.getValue()).getInt(), target.name, target.indexBits));
}

static bool usesFloat64(ModuleOp scheduled) {
  auto isFloat64 = [](Type type) { return getElementTypeOrSelf(type).isF64(); };
  return scheduled
      .walk([&](Operation *op) {
        return llvm::any_of(op->getResultTypes(), isFloat64) ? WalkResult::interrupt()
                                                             : WalkResult::advance();
      })
      .wasInterrupted();
}

/// All that the manifest says of a binary but its format and code.
static manifest::GpuBinaryT describe(ModuleOp scheduled, const GpuTarget &target) {
  manifest::GpuBinaryT binary;
  binary.target = target.name;
  binary.variant = target.variant;
  binary.index_bits = target.indexBits;
  binary.windows = target.windows;
  binary.needs_float64 = usesFloat64(scheduled);
  for (auto kernel : scheduled.getOps<func::FuncOp>()) {
    Launch launch = Launch::of(kernel);
    auto &entry = binary.launches.emplace_back(std::make_unique<manifest::KernelLaunchT>());
    entry->group_size = launch.groupSize;
    entry->tile.assign(launch.tile.begin(), launch.tile.end());
    binary.local_bytes = std::max<uint32_t>(binary.local_bytes, sharedBytesOf(kernel));
  }
  return binary;
}

/// What a driver must compile is deflated, which costs far less time than that takes.
static void storeCode(const CodeImage &image, bool deflates, manifest::GpuBinaryT &binary) {
  for (auto [launch, bytes] : llvm::zip(binary.launches, image.kernelBytes))
    launch->code_bytes = bytes;
  ArrayRef<uint8_t> code = llvm::arrayRefFromStringRef(image.bytes);
  SmallVector<uint8_t> deflated;
  if (deflates &&
      !llvm::is_contained({BinaryFormat::Ptx, BinaryFormat::Cubin, BinaryFormat::Hsaco},
                          image.format) &&
      !code.empty()) {
    binary.inflated_bytes = code.size();
    llvm::compression::zlib::compress(code, deflated);
    code = deflated;
  }
  binary.code = code;
}

/// Gives configs to the kernels that have none. Leaves the names of those that spill in `spilling`.
static llvm::Expected<GpuCode> generate(ModuleOp module, const GpuTarget &target,
                                        GpuBackend backend, const GpuTools &tools,
                                        llvm::StringSet<> &spilling) {
  if (failed(chooseGpuSchedules(module, target, tools.tile)))
    llvm::report_fatal_error("a plan has a config that does not suit " + target.name);
  OwningOpRef<ModuleOp> scheduled = scheduleForGpu(module, target);
  if (llvm::Error error = checkIndexWidth(*scheduled, target))
    return error;

  const manifest::GpuBinaryT description = describe(*scheduled, target);
  CodeImages images = backend({*scheduled, target, tools, description.needs_float64, spilling});
  if (!images)
    return images.takeError();
  GpuCode code;
  for (const CodeImage &image : *images) {
    manifest::GpuBinaryT &binary = code.emplace_back(description);
    binary.format = image.format;
    storeCode(image, tools.deflates, binary);
    if (image.addressBits != 0) {
      binary.target += std::to_string(image.addressBits);
      binary.address_bits = image.addressBits;
    }
  }
  return code;
}

llvm::Expected<GpuCode> tfaot::generateForGpu(ModuleOp module, const GpuTarget &target,
                                              GpuBackend backend, const GpuTools &tools) {
  OwningOpRef<ModuleOp> own = cloneKernels(kernelsOf(module), module.getContext());
  llvm::StringSet<> spilling;
  llvm::Expected<GpuCode> code = generate(*own, target, backend, tools, spilling);
  if (!code && !spilling.empty() && !tools.tile.empty()) {
    llvm::consumeError(code.takeError());
    return llvm::createStringError("with the tile " + tools.tile +
                                   ", a kernel needs more registers than " + target.name +
                                   " has; choose another --gpu-tile");
  }
  // The cost model cannot tell how many registers a fused formula will take.
  for (int64_t registers : {target.registers * 2 / 3, kLeanRegisters}) {
    if (spilling.empty() || !tools.tile.empty())
      break;
    llvm::consumeError(code.takeError());
    for (prim::KernelOp kernel : kernelsOf(*own))
      if (spilling.contains(kernel.getSymName()))
        codegen::clearConfigs(kernel);
    GpuTarget leaner = target;
    leaner.registers = registers;
    spilling.clear();
    code = generate(*own, leaner, backend, tools, spilling);
  }
  return code;
}

std::string tfaot::describeMissingCubins(const manifest::ManifestT &manifest,
                                         const GpuTools &tools) {
  SmallVector<StringRef> targets;
  for (const auto &binary : manifest.gpu_binaries)
    if (binary->format == BinaryFormat::Ptx)
      targets.push_back(binary->target);
  for (const auto &binary : manifest.gpu_binaries)
    if (binary->format == BinaryFormat::Cubin)
      llvm::erase(targets, binary->target);
  if (targets.empty())
    return "";
  std::string cause = tools.ptxas.empty() ? "there is no ptxas; --ptxas=PATH names one"
                                          : tools.ptxas + " makes no such cubin";
  return "only PTX is carried for " + llvm::join(targets, ", ") +
         ", which the driver compiles at the first run: " + cause;
}
