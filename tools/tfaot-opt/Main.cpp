// Runs stages, single passes and schedules on IR, for tests and for replaying `tfaot --dump`.

#include "compiler/Pipeline.h"
#include "compiler/generate/CpuEvaluator.h"
#include "compiler/lowering/LowerGraph.h"
#include "compiler/plan/Passes.h"
#include "compiler/transforms/Passes.h"
#include "dialects/Dialects.h"
#include "dialects/graph/Graph.h"
#include "dialects/host/Host.h"
#include "targets/cpu/GenerateCpu.h"
#include "targets/gpu/GenerateGpu.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;
using namespace tfaot;

namespace {

class Schedule : public PassWrapper<Schedule, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Schedule)

  Schedule() = default;
  Schedule(const Schedule &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "schedule"; }
  StringRef getDescription() const override { return "Replace a plan by its kernels' loops"; }

  void runOnOperation() override {
    llvm::Expected<TargetList> targets =
        TargetList::parse(target, target == kCortexM4.name ? Os::None : Os::Linux);
    if (!targets) {
      emitError(getOperation().getLoc()) << toString(targets.takeError());
      return signalPassFailure();
    }
    OwningOpRef<ModuleOp> scheduled = targets->cpus.empty()
                                          ? scheduleForGpu(getOperation(), *targets->gpus.front())
                                          : scheduleForCpu(getOperation(), *targets->cpus.front());
    getOperation().getBodyRegion().takeBody(scheduled->getBodyRegion());
  }

private:
  Option<std::string> target{*this, "target", llvm::cl::desc("As in --targets")};
};

} // namespace

/// The passes declare no dialects of their own.
template <typename... Dialects>
static void loadAllDialectsWith(DialectRegistry &registry) {
  (registry.addExtension(
       +[](MLIRContext *context, Dialects *) { context->loadAllAvailableDialects(); }),
   ...);
}

int main(int argc, char **argv) {
  for (auto *create :
       {createLowerGraph, createFoldScales, createFoldConstants, createAllowWinograd})
    registerPass([=] { return create(createCpuEvaluator); });
  for (auto *create :
       {createRemoveRedundancy, createBypassLoops,     createSplitProducts, createBatchIterations,
        createBatchSteps,       createHoistInvariants, createPackWeights,   createBoundIndices,
        createInlineProducers,  createShrinkNests,     createFuseEpilogues, createElideCopies,
        createCheckFilters,     createDistrustFilters, createSplitBatches,  createGroupNests,
        createGroupRows,        createInsertCopies,    createBufferize,     createReleaseBuffers,
        createPlaceOutputs})
    registerPass(create);
  registerPass([] { return createResolveForks(/*isGpu=*/false); });
  registerPass([] { return createPlanArena(host::kGpuSegmentBytes); });
  // Plans for GPUs are made for a large one.
  TargetList targets = llvm::cantFail(TargetList::parse("sm_86"));
  registerPass([=] { return createSplitK(targets.largestGpu()); });
  PassRegistration<Schedule>();
  for (const Stage &stage : {kLower, kSimplify, kPlanCpu, kPlanGpu})
    PassPipelineRegistration<>(stage.name, stage.summary,
                               [=](OpPassManager &passes) { stage.addPasses(passes, targets); });

  DialectRegistry registry = allDialects();
  loadAllDialectsWith<graph::GraphDialect, prim::PrimDialect, host::HostDialect>(registry);
  return asMainReturnCode(MlirOptMain(argc, argv, "tfaot's passes\n", registry));
}
