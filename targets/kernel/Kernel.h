// What every target does with a `prim.kernel`.

#pragma once

#include "dialects/expr/Tensor.h"
#include "targets/kernel/Pointer.h"

namespace tfaot {

/// In order.
std::vector<prim::KernelOp> kernelsOf(mlir::ModuleOp module);

/// Copies the body to the current scope, given a pointer for each tensor and the scalars, and calls
/// `emit` with the copy of the primitive, which it then erases. Meanwhile `pointerTo` works on the
/// tensors.
void instantiate(prim::KernelOp kernel, llvm::ArrayRef<Pointer> pointers, mlir::ValueRange scalars,
                 llvm::function_ref<void(mlir::Operation *)> emit);

/// The three extents of a launch: a contraction's batch, rows and columns; for anything else 1, 1
/// and the number of its parallel points.
Shape launchExtents(mlir::Operation *primitive);

} // namespace tfaot
