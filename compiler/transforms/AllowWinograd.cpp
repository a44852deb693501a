// Marks the convolutions that a schedule may compute by Winograd's algorithm. Constant weights are
// checked here, and others by `check-filters`. The inputs are checked in the kernel.

#include "compiler/constants/Evaluate.h"
#include "compiler/transforms/Filters.h"
#include "compiler/transforms/Passes.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static LogicalResult allowWinograd(ModuleOp module, EvaluatorFactory createEvaluator) {
  SmallVector<prim::ContractOp> packed;
  SmallVector<Value> conditions;
  module.walk([&](prim::ContractOp op) {
    std::optional<SlidingWindow> window = SlidingWindow::match(op);
    if (!window || !window->isDeep() || !isa<FloatType>(accumulatorType(op)))
      return;
    if (!op.getPacked())
      return op.setAllowsWinograd(true);
    BuildScope scope(op);
    packed.push_back(op);
    conditions.push_back(suitsWinograd(op, *window).value());
  });
  for (auto [op, suits] : llvm::zip_equal(
           packed, evaluateConditions(conditions, *createEvaluator(module.getContext()))))
    op.setAllowsWinograd(suits);
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createAllowWinograd(EvaluatorFactory createEvaluator) {
  return modulePass<allowWinograd>("allow-winograd",
                                   "Mark the convolutions whose weights suit Winograd's algorithm",
                                   createEvaluator);
}
