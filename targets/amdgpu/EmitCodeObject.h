#pragma once

#include "targets/gpu/GenerateGpu.h"

namespace tfaot {

/// Compiles and links scheduled kernels, which it consumes, into what HSA loads.
llvm::Expected<std::string> emitCodeObject(mlir::ModuleOp scheduled, const GpuTarget &target,
                                           const GpuTools &tools, llvm::StringSet<> &spilling);

/// Fails if the object has an undefined symbol, scratch memory or a hidden argument. The runtime
/// provides none of these. The kernels that have scratch memory are added to `spilling`.
llvm::Error checkSelfContained(llvm::StringRef object, llvm::StringSet<> &spilling);

} // namespace tfaot
