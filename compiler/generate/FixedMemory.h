// On bare metal there is no pool to grow, so all memory is counted when compiling.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "runtime/abi/Manifest_generated.h"
#include "llvm/Support/Error.h"

namespace tfaot {

/// The sizes of blocks, in ascending order, that are enough for the state and for all that the
/// CPU's plan takes from the pool. Fails, and names the cause, if any size is dynamic.
llvm::Expected<std::vector<uint64_t>> countBlocks(mlir::ModuleOp plan,
                                                  const manifest::ManifestT &manifest);

} // namespace tfaot
