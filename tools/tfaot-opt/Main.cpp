// Runs stages, single passes and schedules on IR, for tests and for replaying `tfaot --dump`.

#include "compiler/Pipeline.h"
#include "compiler/generate/CpuEvaluator.h"
#include "compiler/lowering/LowerGraph.h"
#include "compiler/plan/Passes.h"
#include "compiler/transforms/Passes.h"
#include "dialects/Dialects.h"
#include "dialects/graph/Graph.h"
#include "dialects/host/Host.h"
#include "targets/cpu/ChooseSchedules.h"
#include "targets/cpu/GenerateCpu.h"
#include "targets/gpu/ChooseSchedules.h"
#include "targets/gpu/GenerateGpu.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;
using namespace tfaot;

/// Plans for GPUs are made for a large one.
constexpr StringLiteral kDefaultTargets = "x86-64,sm_86";

static llvm::Expected<TargetList> parseTargets(StringRef list) {
  return TargetList::parse(list, list == kCortexM4.name ? Os::None : Os::Linux);
}

namespace {

/// Chooses the schedules that are missing. With `emits`, it then replaces the plan by their loops.
template <bool emits>
class SchedulePass : public PassWrapper<SchedulePass<emits>, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SchedulePass)

  SchedulePass() = default;
  SchedulePass(const SchedulePass &other)
      : PassWrapper<SchedulePass, OperationPass<ModuleOp>>(other) {}
  StringRef getArgument() const override { return emits ? "schedule" : "choose-schedules"; }
  StringRef getDescription() const override {
    return emits ? "Replace a plan by its kernels' loops"
                 : "Write a config on each primitive of the kernels that has none";
  }

  void runOnOperation() override {
    if (failed(schedule(this->getOperation())))
      this->signalPassFailure();
  }

private:
  LogicalResult schedule(ModuleOp module) {
    llvm::Expected<TargetList> targets = parseTargets(target);
    if (!targets)
      return emitError(module.getLoc()) << toString(targets.takeError());
    if (!tile.empty() && !llvm::is_contained(gpuTileNames(), tile.getValue()))
      return emitError(module.getLoc()) << "unknown tile '" << tile.getValue() << "'";
    const CpuTarget *cpu = targets->cpus.empty() ? nullptr : targets->cpus.front();
    if (failed(cpu ? chooseCpuSchedules(module, *cpu)
                   : chooseGpuSchedules(module, *targets->gpus.front(), tile)))
      return failure();
    if (emits) {
      OwningOpRef<ModuleOp> loops =
          cpu ? scheduleForCpu(module, *cpu) : scheduleForGpu(module, *targets->gpus.front());
      module.getBodyRegion().takeBody(loops->getBodyRegion());
    }
    return success();
  }

  Pass::Option<std::string> target{*this, "target", llvm::cl::desc("As in --targets")};
  Pass::Option<std::string> tile{*this, "tile", llvm::cl::desc("As in --gpu-tile")};
};

struct StageFlags : PassPipelineOptions<StageFlags> {
  Option<std::string> targets{*this, "targets", llvm::cl::desc("As in --targets"),
                              llvm::cl::init(kDefaultTargets.str())};
  Option<bool> winograd{*this, "winograd", llvm::cl::desc("As in --winograd"),
                        llvm::cl::init(true)};
};

} // namespace

static void registerStage(const Stage &stage) {
  auto build = [&stage](OpPassManager &passes, StringRef text,
                        function_ref<LogicalResult(const Twine &)> fail) {
    StageFlags flags;
    if (failed(flags.parseFromString(text)))
      return failure();
    llvm::Expected<TargetList> targets = parseTargets(flags.targets);
    if (!targets)
      return fail(toString(targets.takeError()));
    if (&stage == &kPlanGpu && targets->gpus.empty())
      return fail("plan-gpu needs a GPU among its targets");
    stage.addPasses(passes, {*targets, !flags.winograd});
    return success();
  };
  registerPassPipeline(stage.name, stage.summary, build, [](auto show) { show(StageFlags()); });
}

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
  for (auto *create : {createRemoveRedundancy, createDropCalls,       createBypassLoops,
                       createSplitProducts,    createBatchIterations, createBatchSteps,
                       createHoistInvariants,  createPackWeights,     createBoundIndices,
                       createInlineProducers,  createShrinkNests,     createFuseEpilogues,
                       createElideCopies,      createCheckFilters,    createDistrustFilters,
                       createSplitBatches,     createGroupRows,       createBlockAttention,
                       createSplitLongSums,    createBufferize,       createReleaseBuffers,
                       createPlaceOutputs,     createTabulateBytes,   createReduceThinProducts,
                       createSplitPadding})
    registerPass(create);
  registerPass([] { return createResolveForks(/*isGpu=*/false); });
  registerPass([] { return createFoldZeroPoints(/*prefersUnsignedLeft=*/true); });
  registerPass([] { return createNumberChecks({}); });
  registerPass([] { return createInsertCopies(/*updatesState=*/true); });
  registerPass([] { return createPlanArena(host::kGpuSegmentBytes); });
  registerPass([] { return createGroupNests(baselineCpu().groupBytes); });
  TargetList targets = llvm::cantFail(TargetList::parse(kDefaultTargets));
  registerPass([=] { return createSplitK(*targets.gpus.front()); });
  PassRegistration<SchedulePass</*emits=*/false>>();
  PassRegistration<SchedulePass</*emits=*/true>>();
  for (const Stage *stage : {&kLower, &kSimplify, &kPlanCpu, &kPlanGpu})
    registerStage(*stage);

  DialectRegistry registry = allDialects();
  loadAllDialectsWith<graph::GraphDialect, prim::PrimDialect, host::HostDialect>(registry);
  return asMainReturnCode(MlirOptMain(argc, argv, "tfaot's passes\n", registry));
}
