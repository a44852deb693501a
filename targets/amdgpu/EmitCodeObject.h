#pragma once

#include "targets/gpu/GpuBackend.h"

namespace tfaot {

/// Compiles and links the kernels into what HSA loads.
CodeImages emitCodeObject(const BackendInput &input);

/// Fails if the object has an undefined symbol, scratch memory or a hidden argument. The runtime
/// provides none of these.
llvm::Error checkSelfContained(llvm::StringRef object);
llvm::StringSet<> kernelsThatSpill(llvm::StringRef object);

} // namespace tfaot
