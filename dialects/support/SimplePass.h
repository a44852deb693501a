// Most passes have no state, so they are plain functions.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tfaot {

template <auto body, typename... Arguments>
class SimplePass : public mlir::PassWrapper<SimplePass<body, Arguments...>,
                                            mlir::OperationPass<mlir::ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimplePass)

  SimplePass(llvm::StringRef flag, llvm::StringRef summary, const Arguments &...arguments)
      : flag(flag), summary(summary), arguments(arguments...) {}
  llvm::StringRef getName() const override { return flag; }
  llvm::StringRef getArgument() const override { return flag; }
  llvm::StringRef getDescription() const override { return summary; }

  void runOnOperation() override {
    if (failed(std::apply(std::bind_front(body, this->getOperation()), arguments)))
      this->signalPassFailure();
  }

private:
  llvm::StringRef flag, summary;
  std::tuple<Arguments...> arguments;
};

/// The pass that runs `body(module, arguments...)`. It may use any dialect that `makeContext`
/// loads.
template <auto body, typename... Arguments>
std::unique_ptr<mlir::Pass> modulePass(llvm::StringRef flag, llvm::StringRef summary,
                                       const Arguments &...arguments) {
  return std::make_unique<SimplePass<body, Arguments...>>(flag, summary, arguments...);
}

} // namespace tfaot
