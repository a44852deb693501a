// Updating a tensor in place, or handing it to a loop or its next round, takes its buffer over.
// Where something else still needs that buffer, this makes a copy to give away instead.

#include "compiler/plan/Passes.h"
#include "dialects/expr/Tensor.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static bool mayTakeOver(OpOperand &use) {
  Operation *taker = use.getOwner();
  Block *block = taker->getBlock();
  Value tensor = prim::withoutReshapes(use.get());
  bool isInput = isa<BlockArgument>(tensor) && isa<func::FuncOp>(block->getParentOp());
  if (tensor.getParentBlock() != block || isInput || matchPattern(tensor, m_Constant()))
    return false;
  return llvm::all_of(prim::usesThroughReshapes(tensor), [&](OpOperand *other) {
    return other == &use ||
           block->findAncestorOpInBlock(*other->getOwner())->isBeforeInBlock(taker);
  });
}

static void giveCopy(OpOperand &use) {
  BuildScope scope(use.getOwner());
  Tensor original(use.get());
  Value copy = map(original.shape(), [&](Indices i) { return original(i); }).value();
  if (copy.getType() != use.get().getType())
    copy = create<prim::ReshapeOp>(use.get().getType(), copy, valuesOf(original.shape()));
  use.set(copy);
}

static LogicalResult insertCopies(ModuleOp module) {
  module.walk([](Operation *op) {
    if (!prim::isPrimitive(op) && !isa<scf::WhileOp, scf::YieldOp>(op))
      return;
    for (OpOperand &use : op->getOpOperands())
      if (isa<RankedTensorType>(use.get().getType()) && !mayTakeOver(use))
        giveCopy(use);
  });
  return success();
}

std::unique_ptr<Pass> tfaot::createInsertCopies() {
  return modulePass<insertCopies>("insert-copies", "Copy what cannot be updated in place");
}
