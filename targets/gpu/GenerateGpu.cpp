#include "targets/gpu/GenerateGpu.h"

#include "targets/amdgpu/EmitCodeObject.h"
#include "targets/gpu/WorkGroup.h"
#include "targets/kernel/IndexWidth.h"
#include "targets/nvptx/EmitPtx.h"
#include "targets/opencl/PlainIR.h"
#include "targets/opencl/PrintOpenClC.h"
#include "targets/opencl/WriteSpir.h"
#include "targets/opencl/WriteSpirV.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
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
  binary.needs_float64 = usesFloat64(scheduled);
  for (auto kernel : scheduled.getOps<func::FuncOp>()) {
    Launch launch = Launch::of(kernel);
    auto &entry = binary.launches.emplace_back(std::make_unique<manifest::KernelLaunchT>());
    entry->group_size = launch.groupSize;
    entry->tile.assign(launch.tile.begin(), launch.tile.end());
    binary.local_bytes = std::max<uint32_t>(binary.local_bytes, localBytesOf(kernel));
  }
  return binary;
}

/// Takes the kernels that spilled before, and leaves those that do now.
static llvm::Expected<GpuCode> generate(ModuleOp module, const GpuTarget &target,
                                        const GpuTools &tools, llvm::StringSet<> &spilling) {
  OwningOpRef<ModuleOp> scheduled = scheduleForGpu(module, target, tools.tile, spilling);
  if (llvm::Error error = checkIndexWidth(*scheduled, target))
    return error;

  GpuCode code;
  const manifest::GpuBinaryT description = describe(*scheduled, target);
  auto add = [&](BinaryFormat format, StringRef bytes) {
    manifest::GpuBinaryT &binary = code.emplace_back(description);
    binary.format = format;
    binary.code.assign(bytes.begin(), bytes.end());
  };

  switch (target.lowering) {
  case GpuLowering::Amdgpu: {
    llvm::Expected<std::string> object = emitCodeObject(*scheduled, target, tools, spilling);
    if (!object)
      return object.takeError();
    add(BinaryFormat::Hsaco, *object);
    break;
  }
  case GpuLowering::Nvptx: {
    std::string ptx = emitPtx(*scheduled, target);
    llvm::Expected<std::string> cubin =
        tools.ptxas.empty() ? "" : assemblePtx(ptx, target, tools.ptxas);
    if (!cubin)
      return cubin.takeError();
    if (!cubin->empty())
      add(BinaryFormat::Cubin, *cubin);
    add(BinaryFormat::Ptx, ptx + '\0');
    break;
  }
  case GpuLowering::OpenClC:
    add(BinaryFormat::OpenClC, printOpenClC(*scheduled, description.needs_float64) + '\0');
    break;
  case GpuLowering::Spir:
  case GpuLowering::SpirV: {
    Backend backend("spirv64-unknown-unknown", /*processor=*/"", /*features=*/"");
    std::unique_ptr<llvm::Module> plain = opencl::lowerToPlainIR(*scheduled, target, backend);
    for (unsigned bits : {32, 64}) {
      if (target.lowering == GpuLowering::Spir)
        add(BinaryFormat::Spir, opencl::writeSpir(*plain, bits, description.needs_float64));
      else
        add(BinaryFormat::SpirV, opencl::writeSpirV(*plain, bits));
      code.back().target += std::to_string(bits);
      code.back().address_bits = bits;
    }
    break;
  }
  }
  return code;
}

llvm::Expected<GpuCode> tfaot::generateForGpu(ModuleOp module, const GpuTarget &target,
                                              const GpuTools &tools) {
  llvm::StringSet<> spilling;
  llvm::Expected<GpuCode> code = generate(module, target, tools, spilling);
  // The cost model cannot tell how many registers a fused formula will take.
  if (code || spilling.empty())
    return code;
  llvm::consumeError(code.takeError());
  if (!tools.tile.empty())
    return llvm::createStringError("with the tile " + tools.tile +
                                   ", a kernel needs more registers than " + target.name +
                                   " has; choose another --gpu-tile");
  return generate(module, target, tools, spilling);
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
