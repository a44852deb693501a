#pragma once

#include "dialects/prim/Prim.h"

namespace tfaot {

/// Whether a serial loop is like a map with several results: it has no loop, branch or check, and
/// does not load what it stores.
inline bool isFormula(prim::SerialOp op) {
  return llvm::none_of(op.getBody().getOps(), [](mlir::Operation &step) {
    return step.getNumRegions() > 0 || llvm::isa<prim::LoadOp, prim::CheckOp>(step);
  });
}

} // namespace tfaot
