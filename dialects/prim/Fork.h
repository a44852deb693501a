// A fork is a branch of the host program whose arms are two forms of one algorithm. The true arm is
// for a wide device, which is fast only with thousands of points at once, and the condition says
// whether it pays there. The false arm is serial, and is all that any other device runs.
//
// Until a plan resolves it, a fork counts as one primitive.

#pragma once

#include "dialects/prim/Prim.h"

namespace tfaot::prim {

bool isFork(mlir::Operation *op);
void markAsFork(mlir::scf::IfOp branch);
llvm::SmallVector<mlir::scf::IfOp> forksIn(mlir::Operation *root);

/// Replaces `fork` by its serial arm, or for a wide device by what its condition leaves open.
void resolveFork(mlir::scf::IfOp fork, bool isWide);

} // namespace tfaot::prim
