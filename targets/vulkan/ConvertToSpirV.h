#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tfaot::vulkan {

/// Moves `kernel` into the `spirv.module` as its entry point, converts its arithmetic, and returns
/// the binary.
llvm::SmallVector<uint32_t> convertToSpirV(mlir::func::FuncOp kernel, mlir::Operation *spirVModule,
                                           int64_t groupSize);

} // namespace tfaot::vulkan
