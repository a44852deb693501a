// The last step for a GPU: from scheduled kernels to what a driver loads. Each kind of driver
// implements it in a folder of its own.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "targets/gpu/GpuTarget.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace tfaot {

struct GpuTools {
  /// The path of NVIDIA's assembler, or empty.
  std::string ptxas;
  /// Links an ELF object into a shared one.
  std::function<llvm::Expected<std::string>(llvm::StringRef object)> linkShared;
  /// One of `gpuTileNames`, which contractions then take wherever it fits, or empty.
  std::string tile;
  /// Whether what a Vulkan or OpenCL driver compiles is stored deflated.
  bool deflates = true;
};

struct BackendInput {
  /// A back end may consume its contents.
  mlir::ModuleOp scheduled;
  const GpuTarget &target;
  const GpuTools &tools;
  bool usesFloat64;
  /// A back end names here the kernels that spill registers, whether or not it then fails.
  llvm::StringSet<> &spilling;
};

struct CodeImage {
  manifest::BinaryFormat format;
  std::string bytes;
  /// Set if the format has an image for each width of address.
  unsigned addressBits = 0;
  /// Set if `bytes` is a module for each kernel, one after another.
  std::vector<uint32_t> kernelBytes;
};

/// Best first.
using CodeImages = llvm::Expected<std::vector<CodeImage>>;
using GpuBackend = CodeImages (*)(const BackendInput &);

} // namespace tfaot
