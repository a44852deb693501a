// The vendors' elementary functions: ROCm's ocml and CUDA's libdevice. Both are built into tfaot.

#pragma once

#include "targets/gpu/GpuTarget.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"

namespace tfaot {

/// Replaces each `math` op that the target's library serves by a call. `expandMath` does the rest.
void callMathLibrary(mlir::ModuleOp scheduled, const GpuTarget &target);

/// Links in what those calls need, marked so that optimizing inlines all of it.
void linkMathLibrary(llvm::Module &module, const GpuTarget &target);

} // namespace tfaot
