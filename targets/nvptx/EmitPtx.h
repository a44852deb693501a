#pragma once

#include "targets/gpu/GpuBackend.h"

namespace tfaot {

/// A cubin, if `ptxas` can make one, and the oldest PTX that knows the target.
CodeImages emitPtx(const BackendInput &input);

/// Makes a cubin with the program `ptxas`. It is empty if that program does not know the target.
/// The kernels that spill registers are added to `spilling`.
llvm::Expected<std::string> assemblePtx(llvm::StringRef ptx, const GpuTarget &target,
                                        llvm::StringRef ptxas, llvm::StringSet<> &spilling);

} // namespace tfaot
