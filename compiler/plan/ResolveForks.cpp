// Replaces each `prim.fork` by the form that the plan's devices run.

#include "compiler/plan/Passes.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/prim/Fork.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace tfaot;

namespace {

class ResolveForks : public PassWrapper<ResolveForks, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ResolveForks)

  explicit ResolveForks(bool gpu) { isGpu = gpu; }
  ResolveForks(const ResolveForks &other) : PassWrapper(other) {}
  StringRef getName() const override { return getArgument(); }
  StringRef getArgument() const override { return "resolve-forks"; }
  StringRef getDescription() const override { return "Choose serial or parallel algorithms"; }

  void runOnOperation() override {
    SmallVector<prim::ForkOp> forks = prim::forksIn(getOperation());
    for (prim::ForkOp fork : forks)
      prim::resolveFork(fork, isGpu);
    if (!forks.empty())
      eraseDeadOps(getOperation());
  }

private:
  Option<bool> isGpu{*this, "gpu", llvm::cl::desc("Whether the devices are GPUs")};
};

} // namespace

std::unique_ptr<Pass> tfaot::createResolveForks(bool isGpu) {
  return std::make_unique<ResolveForks>(isGpu);
}
