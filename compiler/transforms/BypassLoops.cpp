// TensorFlow 2 makes a variable of everything that a loop captures. What a loop only hands on is
// taken from outside instead, so that later passes see that it never changes.

#include "compiler/transforms/LoopAnalysis.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Scope.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static void bypass(scf::WhileOp loop) {
  llvm::BitVector isIdle(loop.getNumResults());
  SmallVector<Value> inits;
  SmallVector<Value> results;
  for (auto [first, variable, next, last] :
       llvm::zip_equal(loop.getInits(), loop.getAfterArguments(), loop.getYieldOp().getOperands(),
                       loop.getResults())) {
    // The first variable is the condition. A reshape changes no element, and sizes that change
    // are variables of their own.
    if (variable.getArgNumber() == 0 || prim::withoutReshapes(next) != variable) {
      inits.push_back(first);
      results.push_back(last);
      continue;
    }
    isIdle.set(variable.getArgNumber());
    variable.replaceAllUsesWith(first);
    last.replaceAllUsesWith(first);
  }
  if (isIdle.none())
    return;

  loop.getYieldOp()->eraseOperands(isIdle);
  for (int number = isIdle.find_last(); number >= 0; number = isIdle.find_prev(number))
    loop.getConditionOp()->eraseOperand(number + 1);
  loop.getBeforeBody()->eraseArguments(isIdle);
  loop.getAfterBody()->eraseArguments(isIdle);
  BuildScope scope(loop);
  auto narrower = create<scf::WhileOp>(ValueRange(inits).getTypes(), inits);
  narrower.getBefore().takeBody(loop.getBefore());
  narrower.getAfter().takeBody(loop.getAfter());
  for (auto [old, result] : llvm::zip_equal(results, narrower.getResults()))
    old.replaceAllUsesWith(result);
  loop.erase();
}

static LogicalResult bypassLoops(ModuleOp module) {
  llvm::for_each(hostLoopsIn(module), bypass);
  return success();
}

std::unique_ptr<Pass> tfaot::createBypassLoops() {
  return modulePass<bypassLoops>("bypass-loops", "Drop the variables that a loop only hands on");
}
