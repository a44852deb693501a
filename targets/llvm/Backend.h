// From scheduled code to machine code: the steps that every LLVM target shares.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace tfaot {

/// A failure here is a bug in tfaot, so these abort with a message.
class Backend {
public:
  Backend(llvm::StringRef triple, llvm::StringRef processor, llvm::StringRef features);

  /// Translates `func`, `scf`, `cf`, `arith`, `math`, `vector` and `llvm`. It consumes the
  /// contents of `module`.
  std::unique_ptr<llvm::Module> translate(mlir::ModuleOp module, unsigned indexBits);

  /// LLVM's -O2, less its vectorizers and unrolling: the schedules have already made those choices.
  void optimize(llvm::Module &module);
  using Pipeline = llvm::function_ref<llvm::ModulePassManager(llvm::PassBuilder &)>;
  void optimize(llvm::Module &module, Pipeline pipeline);

  /// Runs a pipeline that is spelled as for `opt`.
  void runPasses(llvm::Module &module, llvm::StringRef pipeline);

  std::string emit(llvm::Module &module,
                   llvm::CodeGenFileType kind = llvm::CodeGenFileType::ObjectFile);

  llvm::LLVMContext &llvmContext() { return context; }
  llvm::TargetMachine &targetMachine() { return *machine; }
  /// Leaves optional passes out of `emit`. The names are those that `llc -opt-bisect-limit` prints.
  void skipEmitPasses(llvm::ArrayRef<llvm::StringLiteral> names);

private:
  std::unique_ptr<llvm::OptPassGate> gate;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace tfaot
