#include "test/fuzz/PlanModel.h"

#include "compiler/Pipeline.h"
#include "dialects/Dialects.h"
#include "test/fuzz/Fuzzer.h"

using namespace tfaot;

/// A new one takes longer than most inputs do, but an old one has kept all their constants.
static mlir::MLIRContext &recentContext() {
  constexpr unsigned kUses = 32;
  static std::optional<mlir::MLIRContext> context;
  static unsigned uses = 0;
  if (!context || ++uses % kUses == 0)
    context.emplace(allDialects(), mlir::MLIRContext::Threading::DISABLED)
        .loadAllAvailableDialects();
  return *context;
}

static llvm::Error plan(const Frontend &frontend, const char *path) {
  static const TargetList targets = llvm::cantFail(TargetList::parse("x86-64-sse2,gfx803"));
  mlir::OwningOpRef<mlir::ModuleOp> module;
  if (llvm::Error error = frontend.importModel(path, {}, recentContext()).moveInto(module))
    return error;
  for (const Stage &stage : {kLower, kSimplify})
    if (llvm::Error error = runStage(stage, *module))
      return error;
  mlir::OwningOpRef<mlir::ModuleOp> copy = module->clone();
  return joinErrors(runStage(kPlanCpu, *module, {targets}), runStage(kPlanGpu, *copy, {targets}));
}

void fuzz::planModel(const Frontend &frontend, const char *path, std::string_view bytes) {
  writeFile(path, bytes);
  if (llvm::Error error = plan(frontend, path))
    require(!toString(std::move(error)).empty());
}
