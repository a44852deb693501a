#include "dialects/prim/DeadOps.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

void tfaot::eraseDeadOps(Operation *root) {
  for (Region &region : root->getRegions()) {
    for (Block &block : region) {
      for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
        if (isOpTriviallyDead(&op))
          op.erase();
        else
          eraseDeadOps(&op);
      }
    }
  }
}
