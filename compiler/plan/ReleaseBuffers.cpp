// Buffer deallocation, by ownership: each buffer is released after its last use, unless that use
// passes it on.

#include "compiler/plan/Passes.h"
#include "dialects/expr/Scope.h"
#include "dialects/host/Host.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static bool transfersOwnership(Operation *user) {
  return isa<scf::WhileOp, scf::YieldOp, host::OutputOp, host::AssignOp>(user);
}

/// Releases `buffer` after its last use in `block`, unless that passes it to a new owner. If one
/// arm of a branch does so, the other arm has to release it.
static void release(Value buffer, Block *block) {
  Operation *last = nullptr;
  bool isPassedOn = false;
  for (Operation *user : buffer.getUsers()) {
    Operation *here = block->findAncestorOpInBlock(*user);
    if (!here)
      continue;
    if (here == user && transfersOwnership(user))
      return;
    isPassedOn |= transfersOwnership(user);
    if (!last || last->isBeforeInBlock(here))
      last = here;
  }
  if (isPassedOn) {
    for (Region &arm : cast<scf::IfOp>(last)->getRegions())
      release(buffer, &arm.front());
    return;
  }
  OpBuilder builder = OpBuilder::atBlockBegin(block);
  if (last)
    builder.setInsertionPointAfter(last);
  else if (buffer.getParentBlock() == block)
    builder.setInsertionPointAfterValue(buffer);
  host::ReleaseOp::create(builder, buffer.getLoc(), buffer);
}

static LogicalResult releaseBuffers(ModuleOp module) {
  SmallVector<Value> owned;
  module.walk([&](Operation *op) {
    if (isa<host::AllocateOp, scf::WhileOp, scf::IfOp>(op))
      llvm::append_range(owned, op->getResults());
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      llvm::append_range(owned, loop.getAfterArguments());
  });
  for (Value value : owned)
    if (isa<host::BufferType>(value.getType()))
      release(value, value.getParentBlock());
  return success();
}

std::unique_ptr<Pass> tfaot::createReleaseBuffers() {
  return modulePass<releaseBuffers>("release-buffers", "Release each buffer after its last use");
}
