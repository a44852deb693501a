#include "targets/kernel/Kernel.h"

#include "dialects/expr/Nests.h"

using namespace mlir;
using namespace tfaot;

static bool isTensor(Value value) { return isa<RankedTensorType>(value.getType()); }

std::vector<Kernel> Kernel::allIn(ModuleOp module) {
  std::vector<Kernel> kernels;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPrivate())
      kernels.emplace_back(function);
  return kernels;
}

Operation *Kernel::primitive() const {
  return function().front().getTerminator()->getOperand(0).getDefiningOp();
}

ArrayRef<BlockArgument> Kernel::tensors() const {
  return function().getArguments().take_while(isTensor);
}

ArrayRef<BlockArgument> Kernel::scalars() const {
  return function().getArguments().drop_while(isTensor);
}

void Kernel::instantiate(ValueRange pointers, ValueRange scalarValues,
                         function_ref<void(Operation *)> schedule) const {
  IRMapping copies;
  copies.map(scalars(), scalarValues);
  for (auto [tensor, pointer] : llvm::zip_equal(tensors(), pointers))
    copies.map(tensor, create<UnrealizedConversionCastOp>(tensor.getType(), pointer).getResult(0));
  for (Operation &original : function().front().without_terminator())
    builder().clone(original, copies);

  Operation *copy = copies.lookup(primitive());
  schedule(copy);
  copy->erase();
  for (Value tensor : tensors())
    if (Operation *standIn = copies.lookup(tensor).getDefiningOp(); standIn->use_empty())
      standIn->erase();
}

Shape tfaot::launchExtents(Operation *primitive) {
  if (auto contraction = dyn_cast<prim::ContractOp>(primitive)) {
    ContractionAxes axes(contraction);
    return {product(axes.batchShape), product(axes.rowShape), axes.columns};
  }
  auto nest = dyn_cast<prim::Nest>(primitive);
  return {
      1, 1,
      product(indicesOf(nest ? nest.getExtents() : cast<prim::SerialOp>(primitive).getExtents()))};
}
