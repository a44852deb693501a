#include "targets/kernel/Configs.h"

#include "dialects/expr/Index.h"

using namespace mlir;
using namespace tfaot;

LogicalResult tfaot::assignConfigs(ModuleOp module, function_ref<Attribute(Operation *)> choose,
                                   function_ref<ConfigProblem(Operation *, Attribute)> check) {
  auto assign = [&](Operation *op) -> WalkResult {
    if (!prim::isPrimitive(op))
      return WalkResult::advance();
    if (Attribute given = codegen::getConfig(op)) {
      if (ConfigProblem problem = check(op, given); !problem.empty())
        return op->emitOpError("cannot use its config: ") << problem;
    } else if (Attribute chosen = choose(op)) {
      codegen::setConfig(op, chosen);
    }
    return WalkResult::advance();
  };
  for (auto kernel : module.getOps<prim::KernelOp>())
    if (kernel->walk<WalkOrder::PreOrder>(assign).wasInterrupted())
      return failure();
  return success();
}

OwningOpRef<ModuleOp> tfaot::cloneKernels(ArrayRef<prim::KernelOp> kernels, MLIRContext *context) {
  OwningOpRef<ModuleOp> copy = ModuleOp::create(UnknownLoc::get(context));
  for (prim::KernelOp kernel : kernels)
    copy->push_back(kernel->clone());
  return copy;
}

int64_t tfaot::countUnrollableAxes(prim::Nest nest, int64_t maxTerms) {
  Shape reduction = indicesOf(nest.getReduction());
  int64_t axes = 0;
  while (axes < std::ssize(reduction) &&
         product(Indices(reduction).take_back(axes + 1)).constant().value_or(INT64_MAX) <= maxTerms)
    ++axes;
  return axes;
}
