// Most passes have no options and no state, so they are plain functions.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tfaot {

template <mlir::LogicalResult (*body)(mlir::ModuleOp)>
class SimplePass : public mlir::PassWrapper<SimplePass<body>, mlir::OperationPass<mlir::ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimplePass)

  SimplePass(llvm::StringRef flag, llvm::StringRef summary) : flag(flag), summary(summary) {}
  llvm::StringRef getName() const override { return flag; }
  llvm::StringRef getArgument() const override { return flag; }
  llvm::StringRef getDescription() const override { return summary; }

  void runOnOperation() override {
    if (failed(body(this->getOperation())))
      this->signalPassFailure();
  }

private:
  llvm::StringRef flag, summary;
};

/// The pass that runs `body`. It may use any dialect that `loadDialects` loads.
template <mlir::LogicalResult (*body)(mlir::ModuleOp)>
std::unique_ptr<mlir::Pass> modulePass(llvm::StringRef flag, llvm::StringRef summary) {
  return std::make_unique<SimplePass<body>>(flag, summary);
}

} // namespace tfaot
