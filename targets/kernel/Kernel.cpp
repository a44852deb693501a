#include "targets/kernel/Kernel.h"

#include "dialects/expr/Nests.h"

using namespace mlir;
using namespace tfaot;

std::vector<prim::KernelOp> tfaot::kernelsOf(ModuleOp module) {
  auto kernels = module.getOps<prim::KernelOp>();
  return {kernels.begin(), kernels.end()};
}

void tfaot::instantiate(prim::KernelOp kernel, ArrayRef<Pointer> pointers, ValueRange scalars,
                        function_ref<void(Operation *)> emit) {
  IRMapping copies;
  copies.map(kernel.getScalars(), scalars);
  for (auto [tensor, pointer] : llvm::zip_equal(kernel.getTensors(), pointers))
    copies.map(tensor, pointer.asTensor(tensor.getType()));
  for (Operation &original : kernel.getBody().front().without_terminator())
    builder().clone(original, copies);

  Operation *copy = copies.lookup(kernel.getPrimitive());
  emit(copy);
  copy->erase();
  for (Value tensor : kernel.getTensors())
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
      product(indicesOf(nest ? nest.getExtents() : cast<prim::GridLoop>(primitive).getExtents()))};
}
