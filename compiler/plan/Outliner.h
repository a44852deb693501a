// Turns primitives into kernels. Equal primitives share one kernel.

#pragma once

#include "targets/kernel/Kernel.h"

namespace tfaot {

/// A kernel, and what to pass it to do the work of one primitive.
struct KernelCall {
  prim::KernelOp kernel;
  /// For each result, the tensor that it updates in place, or null if it starts afresh.
  llvm::SmallVector<mlir::Value> written;
  llvm::SmallVector<mlir::Value> read;
  llvm::SmallVector<mlir::Value> scalars;
  /// Its `launchExtents`.
  Shape extents;
};

class Outliner {
public:
  /// Kernels are added at the end of `module`.
  explicit Outliner(mlir::ModuleOp module) : module(module) {}

  /// Leaves `primitive` in place, and puts what the call needs before it.
  KernelCall outline(mlir::Operation *primitive);

private:
  mlir::ModuleOp module;
  llvm::StringMap<prim::KernelOp> byText;
};

/// See `tfaot_launch_size::work`.
Index workOf(mlir::Operation *primitive);

/// Adds up a measure of the members of a group, taking all tiles to be like the first.
Index sumOverGroup(prim::GroupOp group, llvm::function_ref<Index(mlir::Operation *)> measure);

/// Replaces a kernel's nest by one with as few axes as its formulas allow, but at least one of each
/// kind, so that inner loops are long and few indices have to be taken apart.
prim::Nest mergeAxes(prim::Nest nest);

} // namespace tfaot
