#include "targets/kernel/Uniformity.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;

Uniformity::Uniformity(BlockArgument index) : index(index) {
  varying.insert(index);
  // The set grows meanwhile.
  for (size_t next = 0; next < varying.size();)
    for (OpOperand &use : Value(varying[next++]).getUses())
      spread(use);
}

void Uniformity::spread(OpOperand &use) {
  Operation *user = use.getOwner();
  Operation *op = user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user;
  size_t number = use.getOperandNumber();
  // A `while` hands all its values on in one order. If its condition varies, so do they all.
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    bool isCondition = isa<scf::ConditionOp>(user);
    for (size_t value : llvm::seq<size_t>(op->getNumResults()))
      if (isCondition ? number == 0 || number == value + 1 : number == value)
        varying.insert_range(std::array<Value, 3>{loop.getBeforeArguments()[value],
                                                  loop.getAfterArguments()[value],
                                                  loop.getResult(value)});
  } else if (auto counted = dyn_cast<scf::ForOp>(op)) {
    if (op == user && number < counted.getNumControlOperands())
      return;
    number -= op == user ? counted.getNumControlOperands() : 0;
    varying.insert(counted.getRegionIterArg(number));
    varying.insert(counted.getResult(number));
  } else if (op != user) {
    varying.insert(op->getResult(number));
  } else {
    varying.insert_range(op->getResults());
  }
}

bool Uniformity::isContiguous(Value place) const {
  Index start = Index::of(place) - Index::opaque(index);
  return !start.anyLeaf([&](Value leaf) { return varies(leaf); });
}

bool Uniformity::allows(Operation *op) const {
  auto anyVaries = [&](ValueRange values) {
    return llvm::any_of(values, [&](Value value) { return varies(value); });
  };
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([&](prim::StoreOp store) {
        return !anyVaries(store.getOperands()) || isContiguous(store.getIndices().front());
      })
      .Case([&](prim::LoadOp load) {
        return !varies(load) || isContiguous(load.getIndices().front());
      })
      .Case<scf::ForOp, scf::ParallelOp>(
          [&](auto) { return !anyVaries(op->getOperands().take_front(2)); })
      // A division could trap in a lane that a branch has left out.
      .Case<prim::ExtentOp, arith::DivSIOp, arith::RemSIOp, arith::DivUIOp, arith::RemUIOp>(
          [&](auto) { return !anyVaries(op->getOperands()); })
      .Default(true);
}

bool Uniformity::allowsVectors() const {
  return !index.getOwner()
              ->walk([&](Operation *op) {
                return allows(op) ? WalkResult::advance() : WalkResult::interrupt();
              })
              .wasInterrupted();
}

bool Uniformity::isRegular() const {
  auto stopAtIrregular = [&](Operation *op) {
    auto read = dyn_cast<prim::ReadOp>(op);
    bool isIrregular = read ? varies(read) && !isContiguous(read.getIndices().front())
                            : isa<scf::IfOp, scf::ConditionOp>(op) && varies(op->getOperand(0));
    return isIrregular ? WalkResult::interrupt() : WalkResult::advance();
  };
  return allowsVectors() && !index.getOwner()->walk(stopAtIrregular).wasInterrupted();
}

bool tfaot::isSum(scf::ForOp loop) {
  auto isPlain = [](Operation &op) {
    return op.getNumRegions() == 0 && !isa<prim::StoreOp, prim::CheckOp>(op);
  };
  auto onlyGrows = [&](BlockArgument sum) {
    if (!sum.hasOneUse() || sum.getType().isIndex())
      return false;
    OpOperand &use = *sum.use_begin();
    Operation *op = use.getOwner();
    bool adds = isa<arith::AddFOp, arith::AddIOp>(op) ||
                (isa<LLVM::FMulAddOp>(op) && use.getOperandNumber() == 2);
    return adds && op->hasOneUse() && loop.getTiedLoopYieldedValue(sum)->get() == op->getResult(0);
  };
  return loop.getNumResults() > 0 && llvm::all_of(*loop.getBody(), isPlain) &&
         llvm::all_of(loop.getRegionIterArgs(), onlyGrows);
}
