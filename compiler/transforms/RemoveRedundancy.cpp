// Upstream's canonicalizer is not used: it would reshape the loops and the index arithmetic that
// later passes read, and the expression layer has already folded what can be folded.

#include "compiler/transforms/Passes.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace tfaot;

static LogicalResult removeRedundancy(ModuleOp module) {
  eraseDeadOps(module);
  IRRewriter rewriter(module.getContext());
  DominanceInfo dominance(module);
  eliminateCommonSubExpressions(rewriter, dominance, module);
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createRemoveRedundancy() {
  return modulePass<removeRedundancy>("remove-redundancy", "Erase unused and repeated ops");
}
