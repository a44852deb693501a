// A check that fails reports only a number, which the runtime looks up among the manifest's
// messages.

#include "compiler/plan/Passes.h"
#include "dialects/prim/Prim.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static LogicalResult numberChecks(ModuleOp module, const std::vector<std::string> &earlier) {
  DenseMap<StringRef, uint32_t> numbers;
  auto numberOf = [&](StringRef message) {
    return numbers.try_emplace(message, numbers.size()).first->second;
  };
  llvm::for_each(earlier, numberOf);
  module.walk([&](prim::CheckOp op) { op.setNumber(numberOf(op.getMessage())); });
  return success();
}

std::unique_ptr<Pass> tfaot::createNumberChecks(const std::vector<std::string> &earlier) {
  return modulePass<numberChecks>("number-checks", "Give each check the number of its message",
                                  earlier);
}
