// Making and resolving a `prim.fork`.

#pragma once

#include "dialects/prim/Prim.h"

namespace tfaot::prim {

/// Replaces `branch` by a fork whose parallel form is the true arm.
ForkOp convertToFork(mlir::scf::IfOp branch);

llvm::SmallVector<ForkOp> forksIn(mlir::Operation *root);

/// On a CPU, replaces `fork` by its serial form. On a GPU, replaces it by a branch on its
/// condition, or by the parallel form if that is always true.
void resolveFork(ForkOp fork, bool isGpu);

} // namespace tfaot::prim
