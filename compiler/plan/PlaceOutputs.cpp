// Lets the CPU compute an output in the caller's memory, so that it need not be copied there.

#include "compiler/plan/Passes.h"
#include "dialects/expr/Scope.h"
#include "dialects/host/Host.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static LogicalResult placeOutputs(ModuleOp module) {
  module.walk([](host::OutputOp output) {
    auto allocation = output->getOperand(0).getDefiningOp<host::AllocateOp>();
    if (!allocation || !llvm::all_of(allocation->getUsers(), [&](Operation *user) {
          return user == output || isa<host::LaunchOp, host::ReadOp>(user);
        }))
      return;
    BuildScope scope(allocation->getNextNode());
    auto place = create<host::DestinationOp>(output.getNumber(), allocation.getBuffer(),
                                             allocation.getFactors());
    allocation.getBuffer().replaceAllUsesExcept(place.getResult(), place);
  });
  return success();
}

std::unique_ptr<Pass> tfaot::createPlaceOutputs() {
  return modulePass<placeOutputs>("place-outputs", "Compute outputs in the caller's memory");
}
