// The part of the last step that is the same for every GPU that LLVM compiles for.

#pragma once

#include "dialects/expr/Expr.h"
#include "targets/gpu/GpuTarget.h"
#include "targets/llvm/Backend.h"

namespace tfaot {

/// How a family of GPUs spells what the schedules use.
struct GpuSpelling {
  /// These emit at the current scope.
  Expr (*itemNumber)();
  Expr (*groupNumber)();
  void (*emitBarrier)();
  /// Makes a function a kernel that is always launched with groups of this size.
  void (*markKernel)(llvm::Function &function, int64_t groupSize);
};

/// Turns scheduled kernels into LLVM IR. It consumes the contents of `scheduled`.
std::unique_ptr<llvm::Module> translateKernels(mlir::ModuleOp scheduled, const GpuTarget &target,
                                               const GpuSpelling &spelling, Backend &backend);

/// Calls an intrinsic that returns nothing, at the current scope.
void callIntrinsic(llvm::StringRef name, mlir::ValueRange arguments = {});

/// The same for one that returns an unsigned i32.
Expr callForNumber(llvm::StringRef name, mlir::ValueRange arguments = {});

} // namespace tfaot
