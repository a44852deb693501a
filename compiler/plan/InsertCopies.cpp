// The in-place analysis of bufferization. An op takes over a tensor's buffer when it updates the
// tensor in place, passes it to a loop, yields it, or assigns it to a variable. If another op still
// needs that tensor, this pass inserts a copy.
//
// A failed run must leave the state as it was. So a variable's buffer is taken over only by updates
// of a few slices, which are preserved first, and by the branches and the assignment that follow.

#include "compiler/plan/Passes.h"
#include "compiler/plan/PreserveSlices.h"
#include "dialects/expr/Nests.h"
#include "dialects/support/Elements.h"
#include "dialects/support/Ports.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// A smaller variable is copied in less time than it takes to list its slices.
constexpr int64_t kMinInPlaceBytes = 16 << 10;

/// Whether `other` has run before `taker`, or is in the other arm of a branch.
static bool isOutOfTheWay(Operation *other, Operation *taker) {
  for (Operation *outer = taker;; outer = outer->getParentOp())
    if (Operation *beside = outer->getBlock()->findAncestorOpInBlock(*other))
      return beside == outer ? outer != taker : beside->isBeforeInBlock(outer);
}

/// Whether `other` reads just the element that `taker` then writes.
static bool readsReplaced(Operation *other, Operation *taker) {
  auto read = dyn_cast<prim::ReadOp>(other);
  auto nest = dyn_cast<prim::Nest>(taker);
  // Where Winograd's algorithm falls back, it writes a tile twice.
  auto contraction = dyn_cast<prim::ContractOp>(taker);
  return read && nest && !(contraction && contraction.getAllowsWinograd()) &&
         read->getParentRegion() == &nest.getEpilogue() &&
         positionOf(read).is(positionWritten(nest));
}

static bool isLastUse(OpOperand &use) {
  Operation *taker = use.getOwner();
  Value tensor = prim::withoutReshapes(use.get());
  Block *home = tensor.getParentBlock();
  // A loop would need it again in its next iteration.
  for (Operation *op = taker; op->getBlock() != home; op = op->getParentOp())
    if (!isa<scf::IfOp>(op->getParentOp()))
      return false;
  return llvm::all_of(prim::usesThroughReshapes(tensor), [&](OpOperand *other) {
    return other == &use || isOutOfTheWay(other->getOwner(), taker) ||
           readsReplaced(other->getOwner(), taker);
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

namespace {

class Ownership {
public:
  Ownership(func::FuncOp function, bool updatesState);
  void visit(OpOperand &use);

private:
  bool mayTakeVariable(OpOperand &use, size_t variable);

  /// The tensors that may lie in a variable's buffer.
  DenseMap<Value, size_t> variables;
};

} // namespace

Ownership::Ownership(func::FuncOp function, bool updatesState) {
  for (BlockArgument argument : function.getArguments()) {
    Port port = Port::fromAttributes(function.getArgAttrDict(argument.getArgNumber()));
    if (!updatesState || !port.variable)
      continue;
    auto type = cast<RankedTensorType>(argument.getType());
    if (type.getNumElements() * bytesPerElement(type.getElementType()) >= kMinInPlaceBytes)
      variables[argument] = *port.variable;
  }
}

bool Ownership::mayTakeVariable(OpOperand &use, size_t variable) {
  Operation *taker = use.getOwner();
  if (isa<func::ReturnOp>(taker))
    return variableAssignedBy(use) == variable;
  if (isa<scf::YieldOp>(taker) && isa<scf::IfOp>(taker->getParentOp())) {
    Value result = taker->getParentOp()->getResult(use.getOperandNumber());
    return variables.try_emplace(result, variable).first->second == variable;
  }
  if (!prim::isPrimitive(taker) || failed(preserveSlices(use, variable)))
    return false;
  auto loop = dyn_cast<prim::SerialOp>(taker);
  variables[taker->getResult(loop ? use.getOperandNumber() - loop.getExtents().size() : 0)] =
      variable;
  return true;
}

void Ownership::visit(OpOperand &use) {
  Operation *op = use.getOwner();
  Value tensor = prim::withoutReshapes(use.get());
  bool isArgument =
      isa<BlockArgument>(tensor) && isa<func::FuncOp>(tensor.getParentBlock()->getParentOp());
  auto variable = variables.find(tensor);
  bool isVariable = variable != variables.end();
  // An output may lie in any buffer, unless an update of that may yet be undone.
  if (isa<func::ReturnOp>(op) && !variableAssignedBy(use) && (isArgument || !isVariable))
    return;
  bool mayTake = isVariable ? isLastUse(use) && mayTakeVariable(use, variable->second)
                            : !isArgument && !matchPattern(tensor, m_Constant()) && isLastUse(use);
  if (!mayTake)
    giveCopy(use);
}

static LogicalResult insertCopies(ModuleOp module, bool updatesState) {
  for (auto function : module.getOps<func::FuncOp>()) {
    Ownership ownership(function, updatesState);
    function.walk([&](Operation *op) {
      if (!prim::isPrimitive(op) && !isa<scf::WhileOp, scf::YieldOp, func::ReturnOp>(op))
        return;
      for (OpOperand &use : op->getOpOperands())
        if (isa<RankedTensorType>(use.get().getType()))
          ownership.visit(use);
    });
  }
  return success();
}

std::unique_ptr<Pass> tfaot::createInsertCopies(bool updatesState) {
  return modulePass<insertCopies>("insert-copies", "Copy what cannot be updated in place",
                                  updatesState);
}
