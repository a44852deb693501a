// Host programs become native code for the baseline CPU, which calls runtime/abi/Program.h.

#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tfaot {

struct WeightPlace {
  int64_t segment, offset;
};

/// Returns a module with a `tfaot_entry` for each of `module`'s, named `prefix` and its number.
/// Kernels are numbered in the order that they stand.
mlir::OwningOpRef<mlir::ModuleOp>
lowerHostPrograms(mlir::ModuleOp module, llvm::StringRef prefix,
                  const llvm::DenseMap<mlir::Attribute, WeightPlace> &weights, bool isForGpu);

} // namespace tfaot
