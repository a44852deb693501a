#pragma once

#include "targets/gpu/GenerateGpu.h"

namespace tfaot {

/// Compiles and links scheduled kernels, which it consumes, into what HSA loads. If it fails for
/// want of registers, `spilling` names the kernels.
llvm::Expected<std::string> emitCodeObject(mlir::ModuleOp scheduled, const GpuTarget &target,
                                           const GpuTools &tools, llvm::StringSet<> &spilling);

/// Fails if the object has an undefined symbol, scratch memory or a hidden argument. The runtime
/// provides none of these.
llvm::Error checkSelfContained(llvm::StringRef object);
llvm::StringSet<> kernelsThatSpill(llvm::StringRef object);

} // namespace tfaot
