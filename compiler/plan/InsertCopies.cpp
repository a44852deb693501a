// The in-place analysis of bufferization. An op takes over a tensor's buffer when it updates the
// tensor in place, passes it to a loop, yields it, or assigns it to a variable. If another op still
// needs that tensor, this pass inserts a copy.

#include "compiler/plan/Passes.h"
#include "dialects/expr/Tensor.h"
#include "dialects/support/Ports.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// Whether `other` has run before `taker`, or is in the other arm of a branch.
static bool isOutOfTheWay(Operation *other, Operation *taker) {
  for (Operation *outer = taker;; outer = outer->getParentOp())
    if (Operation *beside = outer->getBlock()->findAncestorOpInBlock(*other))
      return beside == outer ? outer != taker : beside->isBeforeInBlock(outer);
}

static bool mayTakeOver(OpOperand &use) {
  Operation *taker = use.getOwner();
  Value tensor = prim::withoutReshapes(use.get());
  Block *home = tensor.getParentBlock();
  bool isInput = isa<BlockArgument>(tensor) && isa<func::FuncOp>(home->getParentOp());
  if (isInput || matchPattern(tensor, m_Constant()))
    return false;
  // A loop would need it again in its next iteration.
  for (Operation *op = taker; op->getBlock() != home; op = op->getParentOp())
    if (!isa<scf::IfOp>(op->getParentOp()))
      return false;
  return llvm::all_of(prim::usesThroughReshapes(tensor), [&](OpOperand *other) {
    return other == &use || isOutOfTheWay(other->getOwner(), taker);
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
    bool takesAll = prim::isPrimitive(op) || isa<scf::WhileOp, scf::YieldOp>(op);
    for (OpOperand &use : op->getOpOperands())
      if ((takesAll || variableAssignedBy(use)) && isa<RankedTensorType>(use.get().getType()) &&
          !mayTakeOver(use))
        giveCopy(use);
  });
  return success();
}

std::unique_ptr<Pass> tfaot::createInsertCopies() {
  return modulePass<insertCopies>("insert-copies", "Copy what cannot be updated in place");
}
