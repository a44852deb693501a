#include "targets/gpu/TranslateKernels.h"

#include "targets/gpu/LowerToAddresses.h"
#include "targets/gpu/MathLibrary.h"
#include "targets/gpu/WorkGroup.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace tfaot;

void tfaot::callIntrinsic(StringRef name, ValueRange arguments) {
  create<LLVM::CallIntrinsicOp>(builder().getStringAttr(name), arguments);
}

Expr tfaot::callForNumber(StringRef name, ValueRange arguments) {
  auto call = create<LLVM::CallIntrinsicOp>(builder().getI32Type(), builder().getStringAttr(name),
                                            arguments);
  return {call.getResult(0), /*isUnsigned=*/true};
}

static void spellOutGpuOps(ModuleOp scheduled, const GpuSpelling &spelling) {
  scheduled.walk([&](Operation *op) {
    if (!isa<gpu::BarrierOp, gpu::ThreadIdOp, gpu::BlockIdOp>(op))
      return;
    BuildScope scope(op);
    if (isa<gpu::BarrierOp>(op))
      spelling.emitBarrier();
    else
      op->getResult(0).replaceAllUsesWith(
          (isa<gpu::ThreadIdOp>(op) ? spelling.itemNumber() : spelling.groupNumber())
              .to(builder().getIndexType())
              .value());
    op->erase();
  });
}

std::unique_ptr<llvm::Module> tfaot::translateKernels(ModuleOp scheduled, const GpuTarget &target,
                                                      const GpuSpelling &spelling,
                                                      Backend &backend) {
  SmallVector<std::pair<StringRef, int64_t>> groupSizes;
  for (auto kernel : scheduled.getOps<func::FuncOp>())
    groupSizes.emplace_back(kernel.getSymName(), Launch::of(kernel).groupSize);
  spellOutGpuOps(scheduled, spelling);
  lowerToAddresses(scheduled);

  std::unique_ptr<llvm::Module> module = backend.translate(scheduled, target.indexBits);
  for (auto [name, groupSize] : groupSizes) {
    llvm::Function &function = *module->getFunction(name);
    spelling.markKernel(function, groupSize);
    function.setConvergent();
    // Tensors may share a buffer, but one that is written overlaps no other.
    for (llvm::Argument &parameter : function.args())
      if (parameter.getType()->isPointerTy())
        parameter.addAttr(llvm::Attribute::NoAlias);
  }
  linkMathLibrary(*module, target);
  return module;
}
