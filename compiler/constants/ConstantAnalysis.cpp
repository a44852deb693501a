#include "compiler/constants/ConstantAnalysis.h"

#include "dialects/prim/Fork.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tfaot;

ConstantAnalysis::ConstantAnalysis(Operation *root) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isFoldable(op))
      return WalkResult::advance();
    if (llvm::all_of(usedBy(op), [&](Value value) { return isConstant(value); }))
      tensors.insert_range(op->getResults());
    return WalkResult::skip();
  });
}

bool ConstantAnalysis::isConstant(Value value) const {
  return tensors.contains(value) || matchPattern(value, m_Constant());
}

bool ConstantAnalysis::isFixed(Value formula, function_ref<bool(BlockArgument)> mayUse) const {
  SetVector<Value> used;
  used.insert(formula);
  for (size_t next = 0; next < used.size(); ++next) {
    Value value = used[next];
    if (isConstant(value))
      continue;
    if (!isa<prim::Nest>(value.getParentBlock()->getParentOp()))
      return false;
    if (Operation *op = value.getDefiningOp())
      used.insert_range(op->getOperands());
    else if (!mayUse(cast<BlockArgument>(value)))
      return false;
  }
  return true;
}

SetVector<Value> tfaot::usedBy(Operation *op) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

bool tfaot::isFoldable(Operation *op) {
  return prim::isPrimitive(op) || isa<prim::ForkOp, prim::ReshapeOp, prim::EmptyOp>(op);
}

bool tfaot::comesFromConstants(Value value) {
  SetVector<Value> used;
  used.insert(value);
  for (size_t next = 0; next < used.size(); ++next) {
    if (matchPattern(used[next], m_Constant()))
      continue;
    Operation *op = used[next].getDefiningOp();
    if (!op || !isFoldable(op))
      return false;
    used.insert_range(usedBy(op));
  }
  return true;
}

SmallVector<Operation *> tfaot::constantPrimitivesIn(Operation *root) {
  ConstantAnalysis constants(root);
  SmallVector<Operation *> found;
  root->walk([&](Operation *op) {
    if (prim::isPrimitive(op) && constants.isConstant(op->getResult(0)))
      found.push_back(op);
  });
  return found;
}

void tfaot::resolveConstantForks(Operation *root) {
  SmallVector<prim::ForkOp> forks = prim::forksIn(root);
  if (forks.empty())
    return;
  ConstantAnalysis constants(root);
  for (prim::ForkOp fork : forks)
    if (constants.isConstant(fork.getResult(0)))
      prim::resolveFork(fork, /*isGpu=*/false);
}
