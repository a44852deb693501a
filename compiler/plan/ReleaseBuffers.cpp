#include "compiler/plan/Passes.h"
#include "dialects/expr/Scope.h"
#include "dialects/host/Host.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// Releases `buffer` after its last use, unless that passes it to a new owner.
static void release(Value buffer) {
  if (!isa<host::BufferType>(buffer.getType()))
    return;
  Block *block = buffer.getParentBlock();
  Operation *last = nullptr;
  for (Operation *user : buffer.getUsers()) {
    if (isa<scf::WhileOp, scf::YieldOp, host::OutputOp>(user))
      return;
    user = block->findAncestorOpInBlock(*user);
    if (!last || last->isBeforeInBlock(user))
      last = user;
  }
  OpBuilder builder(buffer.getContext());
  if (last)
    builder.setInsertionPointAfter(last);
  else
    builder.setInsertionPointAfterValue(buffer);
  host::ReleaseOp::create(builder, buffer.getLoc(), buffer);
}

static LogicalResult releaseBuffers(ModuleOp module) {
  SmallVector<Value> owned;
  module.walk([&](Operation *op) {
    if (isa<host::AllocateOp, scf::WhileOp>(op))
      llvm::append_range(owned, op->getResults());
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      llvm::append_range(owned, loop.getAfterArguments());
  });
  llvm::for_each(owned, release);
  return success();
}

std::unique_ptr<Pass> tfaot::createReleaseBuffers() {
  return modulePass<releaseBuffers>("release-buffers", "Release each buffer after its last use");
}
