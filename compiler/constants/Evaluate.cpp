#include "compiler/constants/Evaluate.h"

#include "compiler/constants/ConstantAnalysis.h"
#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;

/// Adds the ops that `tensor` is computed by to `slice`, each after those that it uses. Returns
/// false if it is no constant, or if they are more than `maxOps`.
static bool addBackwardSlice(Value tensor, size_t maxOps, SetVector<Operation *> &slice) {
  struct Step {
    Operation *op;
    bool isExpanded = false;
  };
  SmallVector<Step> stack{{tensor.getDefiningOp()}};
  for (size_t expanded = 0; !stack.empty();) {
    auto [op, isExpanded] = stack.pop_back_val();
    if (isExpanded || slice.contains(op) || isa_and_present<arith::ConstantOp>(op)) {
      slice.insert(op);
      continue;
    }
    if (!op || !isFoldable(op) || ++expanded > maxOps)
      return false;
    stack.push_back({op, /*isExpanded=*/true});
    for (Value used : usedBy(op))
      stack.push_back({used.getDefiningOp()});
  }
  return true;
}

/// Folds a copy of `slice`, and returns the elements of each of `tensors` that has some.
static SmallVector<ElementsAttr> foldCopy(ArrayRef<Operation *> slice, ArrayRef<Value> tensors,
                                          Evaluator &evaluator, int64_t maxWork) {
  Location location = tensors.front().getLoc();
  OwningOpRef<ModuleOp> copy = ModuleOp::create(location);
  OpBuilder builder = OpBuilder::atBlockEnd(copy->getBody());
  IRMapping copies;
  for (Operation *op : slice)
    builder.clone(*op, copies);
  // As a user, it follows a tensor whose fork is replaced.
  auto wanted = func::ReturnOp::create(builder, location);
  for (Value tensor : tensors)
    if (copies.contains(tensor))
      wanted.getOperandsMutable().append(copies.lookup(tensor));
  resolveConstantForks(*copy);

  ConstantFolder folder(*copy, /*keepsSources=*/true, maxWork);
  folder.fold(constantPrimitivesIn(*copy), evaluator);
  SmallVector<ElementsAttr> values;
  auto next = wanted.operand_begin();
  for (Value tensor : tensors)
    values.push_back(copies.contains(tensor) ? folder.elementsOf(*next++) : ElementsAttr());
  folder.made.set_subtract(values);
  llvm::for_each(folder.made, releaseElements);
  return values;
}

ElementsAttr tfaot::evaluate(Value tensor, Evaluator &evaluator, EvaluationLimits limits) {
  SetVector<Operation *> slice;
  if (!addBackwardSlice(tensor, limits.ops, slice))
    return {};
  return foldCopy(slice.getArrayRef(), tensor, evaluator, limits.work).front();
}

SmallVector<bool> tfaot::evaluateConditions(ArrayRef<Value> conditions, Evaluator &evaluator) {
  if (conditions.empty())
    return {};
  SetVector<Operation *> slice;
  for (Value condition : conditions)
    addBackwardSlice(condition, SIZE_MAX, slice);
  return llvm::map_to_vector(
      foldCopy(slice.getArrayRef(), conditions, evaluator, kMaxFoldingWork),
      [](ElementsAttr elements) { return elements && storedBytes(elements).front() != 0; });
}
