// Bare metal has nowhere to print to, and nothing else calls the runtime's library.

#include "compiler/transforms/Passes.h"
#include "dialects/prim/Prim.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static LogicalResult dropCalls(ModuleOp module) {
  module.walk([](prim::CallOp call) { call.erase(); });
  return success();
}

std::unique_ptr<Pass> tfaot::createDropCalls() {
  return modulePass<dropCalls>("drop-calls", "Leave out the calls of the runtime's library");
}
