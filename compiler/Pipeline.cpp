// The way a model travels, from top to bottom.

#include "compiler/Pipeline.h"

#include "compiler/Frontends.h"
#include "compiler/generate/CpuEvaluator.h"
#include "compiler/generate/Describe.h"
#include "compiler/generate/FixedMemory.h"
#include "compiler/lowering/LowerGraph.h"
#include "compiler/package/Lld.h"
#include "compiler/package/OutputFiles.h"
#include "compiler/plan/Passes.h"
#include "compiler/transforms/Passes.h"
#include "dialects/Dialects.h"
#include "dialects/host/Host.h"
#include "dialects/prim/Prim.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace mlir;
using namespace tfaot;

static void addLower(OpPassManager &passes, const StageOptions & /*options*/) {
  passes.addPass(createLowerGraph(createCpuEvaluator));
  passes.addPass(createRemoveRedundancy());
}

static void addSimplify(OpPassManager &passes, const StageOptions &options) {
  if (options.targets.platform.os == Os::None)
    passes.addPass(createDropCalls());
  passes.addPass(createBypassLoops());
  passes.addPass(createFoldScales(createCpuEvaluator));
  passes.addPass(createSplitProducts());
  passes.addPass(createBatchIterations());
  passes.addPass(createBatchSteps());
  passes.addPass(createHoistInvariants());
  if (options.quantize)
    passes.addPass(createQuantize(*options.quantize, *options.quantized, createCpuEvaluator));
  passes.addPass(createFoldZeroPoints(llvm::any_of(options.targets.cpus, [](const CpuTarget *cpu) {
    return cpu->dot == DotInstruction::Vpdpbusd;
  })));
  passes.addPass(createTabulateBytes());
  passes.addPass(createPackWeights());
  passes.addPass(createRemoveRedundancy());
  passes.addPass(createFoldConstants(createCpuEvaluator));
  // Winograd's algorithm wants megabytes of workspace, which bare metal lacks.
  if (!options.avoidsWinograd && options.targets.platform.os != Os::None)
    passes.addPass(createAllowWinograd(createCpuEvaluator));
  passes.addPass(createRemoveRedundancy());
}

static void addFusion(OpPassManager &passes) {
  passes.addPass(createInlineProducers());
  passes.addPass(createShrinkNests());
  passes.addPass(createFuseEpilogues());
  passes.addPass(createBlockAttention());
  passes.addPass(createRemoveRedundancy());
  passes.addPass(createElideCopies());
}

static void addBufferization(OpPassManager &passes, const StageOptions &options, bool isForCpu) {
  // Undoing an update takes a heap, and a device that is still there after a failure.
  passes.addPass(createInsertCopies(isForCpu && options.targets.platform.os != Os::None));
  passes.addPass(createBufferize());
  passes.addPass(createReleaseBuffers());
  if (isForCpu)
    passes.addPass(createPlaceOutputs());
  passes.addPass(createPlanArena(isForCpu ? INT64_MAX : host::kGpuSegmentBytes));
  passes.addPass(createRemoveRedundancy());
}

static void addPlanCpu(OpPassManager &passes, const StageOptions &options) {
  const Architecture &architecture = *options.targets.platform.architecture;
  passes.addPass(createResolveForks(/*isGpu=*/false));
  if (architecture.addressBits < 64)
    passes.addPass(createBoundIndices());
  addFusion(passes);
  passes.addPass(createReduceThinProducts());
  passes.addPass(createCheckFilters());
  passes.addPass(createSplitBatches());
  // All variants share the plan, so it is made for the smallest cache.
  passes.addPass(createGroupNests(baselineCpu(architecture).groupBytes));
  passes.addPass(createSplitPadding());
  if (options.targets.platform.os != Os::None)
    passes.addPass(createSplitLongSums());
  addBufferization(passes, options, /*isForCpu=*/true);
  passes.addPass(createNumberChecks(options.checkMessages));
}

static void addFuseGpu(OpPassManager &passes, const StageOptions & /*options*/) {
  passes.addPass(createResolveForks(/*isGpu=*/true));
  passes.addPass(createBoundIndices());
  passes.addPass(createDistrustFilters());
  addFusion(passes);
  passes.addPass(createGroupRows());
}

/// This half depends on the GPU's size. It plans for the first among the targets.
static void addSplitGpu(OpPassManager &passes, const StageOptions &options) {
  passes.addPass(createSplitK(*options.targets.gpus.front()));
  addBufferization(passes, options, /*isForCpu=*/false);
  passes.addPass(createNumberChecks(options.checkMessages));
}

static void addPlanGpu(OpPassManager &passes, const StageOptions &options) {
  addFuseGpu(passes, options);
  addSplitGpu(passes, options);
}

const Stage tfaot::kLower{"lower", "From the graph to primitives", addLower};
const Stage tfaot::kSimplify{"simplify", "Fold batch norm and constants", addSimplify};
const Stage tfaot::kPlanCpu{"plan-cpu", "From primitives to kernels and a host program for the CPU",
                            addPlanCpu};
const Stage tfaot::kPlanGpu{"plan-gpu", "From primitives to kernels and a host program for GPUs",
                            addPlanGpu};

llvm::Error tfaot::runStage(const Stage &stage, ModuleOp module, const StageOptions &options) {
  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  stage.addPasses(passes, options);
  std::string message;
  ScopedDiagnosticHandler handler(module.getContext(),
                                  [&](Diagnostic &diagnostic) { message += diagnostic.str(); });
  // A pass that fails refuses the model. IR that does not verify is the compiler's own fault.
  if (failed(passes.run(module)))
    return llvm::createStringError(message);
  if (failed(verify(module)))
    llvm::report_fatal_error("after the stage '" + stage.name + "': " + message);
  return llvm::Error::success();
}

static llvm::Error dump(ModuleOp module, StringRef stage, StringRef folder) {
  if (folder.empty())
    return llvm::Error::success();
  if (std::error_code code = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, code);
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, OpPrintingFlags().enableDebugInfo());
  OutputFiles files;
  if (llvm::Error error = files.stage((folder + "/" + stage + ".mlir").str(), text).takeError())
    return error;
  return files.commit();
}

/// For a stand-in for libtensorflow, `import` gains the parts that are compiled.
static llvm::Expected<OwningOpRef<ModuleOp>> read(const Frontend &frontend,
                                                  const CompileOptions &options,
                                                  ImportOptions &import, MLIRContext &context) {
  import.findsSubgraphs = options.packaging.kind != ArtifactKind::Executable &&
                          options.packaging.platform.os != Os::None;
  if (options.packaging.kind == ArtifactKind::LibTensorFlow)
    if (llvm::Error error = frontend.planCalls(options.model, import, context))
      return error;
  return frontend.importModel(options.model, import, context);
}

static PackageContents startPackage(const CompileOptions &options, ModuleOp lowered) {
  PackageContents contents{.packaging = options.packaging};
  contents.manifest.platform = options.packaging.platform.name();
  contents.manifest.version = manifest::FormatVersion::Current;
  contents.manifest.compiler = options.compiler;
  contents.manifest.model = llvm::sys::path::filename(options.model);
  contents.manifest.targets = options.targets.names;
  contents.manifest.is_tuner = options.makesTuner;
  describeSignatures(lowered, contents.manifest);
  return contents;
}

static void noteDroppedPrints(ModuleOp lowered, const Platform &platform, Reporter &reporter) {
  if (platform.os == Os::None &&
      lowered.walk([](prim::CallOp) { return WalkResult::interrupt(); }).wasInterrupted())
    reporter.note("the model's prints are left out, since --os=none has nowhere to print to");
}

/// Copies `fused` for each set of GPUs that split it alike. A minimal variant follows its target.
static std::vector<GpuPlan> groupGpus(ModuleOp fused, const TargetList &targets) {
  std::vector<GpuPlan> plans;
  std::map<std::vector<int64_t>, size_t> numbers;
  size_t number = 0;
  for (const GpuTarget *gpu : targets.gpus) {
    if (gpu->variant.empty())
      number = numbers.try_emplace(describeSplits(fused, *gpu), plans.size()).first->second;
    if (number == plans.size())
      plans.push_back({fused.clone()});
    plans[number].targets.push_back(gpu);
  }
  return plans;
}

static llvm::Expected<Plans> makePlans(ModuleOp simplified, StageOptions options,
                                       StringRef dumpFolder, manifest::ManifestT &manifest,
                                       Reporter &reporter) {
  auto finish = [&](const Stage &stage, ModuleOp plan, const Twine &suffix) -> llvm::Error {
    if (llvm::Error error = runStage(stage, plan, options))
      return error;
    describeChecks(plan, manifest);
    options.checkMessages = manifest.checks;
    return dump(plan, (stage.name + suffix).str(), dumpFolder);
  };
  Plans plans;
  if (!options.targets.cpus.empty()) {
    reporter.progress(kPlanCpu.name);
    if (llvm::Error error = finish(kPlanCpu, *(plans.cpu = simplified.clone()), ""))
      return error;
  }
  if (options.targets.gpus.empty())
    return plans;

  reporter.progress(kPlanGpu.name);
  OwningOpRef<ModuleOp> fused = simplified.clone();
  if (llvm::Error error = runStage({kPlanGpu.name, "", addFuseGpu}, *fused, options))
    return error;
  plans.gpus = groupGpus(*fused, options.targets);
  for (GpuPlan &plan : plans.gpus) {
    options.targets.gpus = plan.targets;
    std::string suffix = &plan == plans.gpus.data() ? "" : "." + plan.targets.front()->name.str();
    if (llvm::Error error = finish({kPlanGpu.name, "", addSplitGpu}, *plan.module, suffix))
      return error;
  }
  return plans;
}

llvm::Expected<Compiled> tfaot::compile(const CompileOptions &options, Reporter &reporter) {
  std::unique_ptr<MLIRContext> context = makeContext();
  QuantizedLayers quantized;
  StageOptions stageOptions{.targets = options.targets,
                            .avoidsWinograd = options.avoidsWinograd,
                            .quantize = options.quantize ? &*options.quantize : nullptr,
                            .quantized = &quantized};
  auto run = [&](const Stage &stage, ModuleOp module) -> llvm::Error {
    reporter.progress(stage.name);
    if (llvm::Error error = runStage(stage, module, stageOptions))
      return error;
    return dump(module, stage.name, options.dumpFolder);
  };

  reporter.progress("import");
  llvm::Expected<const Frontend &> frontend = findFrontend(options.model);
  if (!frontend)
    return frontend.takeError();
  ImportOptions import = options.import;
  OwningOpRef<ModuleOp> module;
  if (llvm::Error error = read(*frontend, options, import, *context).moveInto(module))
    return error;
  if (llvm::Error error = dump(*module, "import", options.dumpFolder))
    return error;
  OwningOpRef<ModuleOp> imported = module->clone();
  if (llvm::Error error = run(kLower, *module))
    return error;
  noteDroppedPrints(*module, options.packaging.platform, reporter);
  if (llvm::Error error = run(kSimplify, *module))
    return error;

  PackageContents contents = startPackage(options, *module);
  Plans plans;
  if (llvm::Error error =
          makePlans(*module, stageOptions, options.dumpFolder, contents.manifest, reporter)
              .moveInto(plans))
    return error;

  if (llvm::Error error = describeMedia(*imported, options.media, contents.manifest))
    return error;
  if (options.packaging.kind == ArtifactKind::LibTensorFlow)
    if (llvm::Error error =
            frontend->describeOriginal(options.model, import, *module, contents.manifest))
      return error;
  if (llvm::Error error =
          generate(plans, options.targets,
                   {options.ptxas, linkSharedObject, options.gpuTile, options.deflates},
                   options.tuning, reporter, contents))
    return error;
  describeState(*module, contents);
  packTrials(contents);
  if (options.packaging.platform.os == Os::None)
    if (llvm::Error error = countBlocks(*plans.cpu, contents.manifest).moveInto(contents.blocks))
      return error;

  reporter.progress("package");
  if (llvm::Error error = writeArtifact(contents, options.output))
    return error;
  return Compiled{std::move(contents.manifest), std::move(quantized)};
}
