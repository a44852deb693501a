#pragma once

#include "targets/gpu/GpuTarget.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace tfaot {

/// Compiles scheduled kernels, which it consumes, to the oldest PTX that knows the target.
std::string emitPtx(mlir::ModuleOp scheduled, const GpuTarget &target);

/// Makes a cubin with the program `ptxas`. It is empty if that program does not know the target.
llvm::Expected<std::string> assemblePtx(llvm::StringRef ptx, const GpuTarget &target,
                                        llvm::StringRef ptxas);

} // namespace tfaot
