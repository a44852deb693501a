// A convolution by weights that are not constant, as in training, may take Winograd's algorithm
// only after they have been checked in that run.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "compiler/transforms/Filters.h"
#include "dialects/expr/Control.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// With fewer pixels for each weight, the check costs what the algorithm saves.
constexpr int64_t kMinCheckedPixels = 128;

static SmallVector<prim::ContractOp> uncheckedIn(ModuleOp module) {
  SmallVector<prim::ContractOp> unchecked;
  module.walk([&](prim::ContractOp op) {
    if (op.getAllowsWinograd() && !op.getPacked())
      unchecked.push_back(op);
  });
  return unchecked;
}

static LogicalResult checkFilters(ModuleOp module) {
  for (prim::ContractOp op : uncheckedIn(module)) {
    BuildScope scope(op);
    std::optional<SlidingWindow> window = SlidingWindow::find(op);
    Expr pays =
        window ? product(window->contraction.rowShape) >= kMinCheckedPixels : boolean(false);
    if (pays.isFalse()) {
      op.setAllowsWinograd(false);
      continue;
    }
    Expr suits = ifElse(
        pays, [&] { return Exprs{suitsWinograd(op, *window)({})}; },
        [] { return Exprs{boolean(false)}; })[0];
    auto copy = [&](bool mayTransform) -> Value {
      auto clone = cast<prim::ContractOp>(builder().clone(*op));
      clone.setAllowsWinograd(mayTransform);
      return clone;
    };
    replaceByBranch(op, suits, [&] { return copy(true); }, [&] { return copy(false); });
  }
  return success();
}

/// On a GPU, the host would have to wait for the result of the check.
static LogicalResult distrustFilters(ModuleOp module) {
  for (prim::ContractOp op : uncheckedIn(module))
    op.setAllowsWinograd(false);
  return success();
}

std::unique_ptr<Pass> tfaot::createCheckFilters() {
  return modulePass<checkFilters>("check-filters",
                                  "Test at run time whether weights suit Winograd's algorithm");
}

std::unique_ptr<Pass> tfaot::createDistrustFilters() {
  return modulePass<distrustFilters>(
      "distrust-filters", "Forbid Winograd's algorithm for weights that are not constant");
}
