// Keeps, of the two forms of an algorithm, what the plan's devices may run.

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

  explicit ResolveForks(bool wide) { isWide = wide; }
  ResolveForks(const ResolveForks &other) : PassWrapper(other) {}
  StringRef getName() const override { return getArgument(); }
  StringRef getArgument() const override { return "resolve-forks"; }
  StringRef getDescription() const override { return "Choose serial or parallel algorithms"; }

  void runOnOperation() override {
    SmallVector<scf::IfOp> forks = prim::forksIn(getOperation());
    for (scf::IfOp fork : forks)
      prim::resolveFork(fork, isWide);
    if (!forks.empty())
      eraseDeadOps(getOperation());
  }

private:
  Option<bool> isWide{*this, "wide", llvm::cl::desc("Whether the devices are GPUs")};
};

} // namespace

std::unique_ptr<Pass> tfaot::createResolveForks(bool isWide) {
  return std::make_unique<ResolveForks>(isWide);
}
