#include "compiler/generate/Generate.h"

#include "compiler/generate/Describe.h"
#include "compiler/generate/Generator.h"
#include "targets/kernel/Kernel.h"

using namespace mlir;
using namespace tfaot;

static bool hasQuads(ModuleOp plan) {
  auto stopAtQuads = [](prim::ContractOp op) {
    return op.getQuads() ? WalkResult::interrupt() : WalkResult::advance();
  };
  return plan && plan.walk(stopAtQuads).wasInterrupted();
}

static std::unique_ptr<manifest::CandidateT> describeCandidate(size_t number, prim::KernelOp kernel,
                                                               const Schedule &schedule,
                                                               const Scheduler &scheduler) {
  auto candidate = std::make_unique<manifest::CandidateT>();
  candidate->kernel = number;
  candidate->target = scheduler.name();
  candidate->key = keyOf(kernel);
  candidate->configs = spell(schedule);
  return candidate;
}

/// Each trial of a tuner gives each kernel its next candidate, if it has one left.
static std::vector<KernelSet> listTrials(ModuleOp plan, const Scheduler &scheduler) {
  std::vector<prim::KernelOp> kernels = kernelsOf(plan);
  std::vector<KernelSet> trials;
  for (auto [number, kernel] : llvm::enumerate(kernels))
    for (auto [trial, schedule] : llvm::enumerate(scheduler.candidatesFor(kernel))) {
      if (trial == trials.size())
        trials.push_back({cloneKernels(kernels, plan.getContext()), trial});
      KernelSet &own = trials[trial];
      scheduler.apply(schedule, own.module->lookupSymbol<prim::KernelOp>(kernel.getSymName()));
      own.candidates.push_back(describeCandidate(number, kernel, schedule, scheduler));
    }
  return trials;
}

/// The artifact's own kernels for a target, and then those of a tuner's trials.
static std::vector<KernelSet> listKernelSets(ModuleOp plan, const Scheduler &scheduler,
                                             Tuning &tuning, bool isTuner) {
  std::vector<KernelSet> sets = isTuner ? listTrials(plan, scheduler) : std::vector<KernelSet>();
  sets.insert(sets.begin(), KernelSet{cloneKernels(kernelsOf(plan), plan.getContext())});
  tuning.apply(*sets.front().module, scheduler);
  return sets;
}

llvm::Error tfaot::generate(const Plans &plans, const TargetList &targets, const GpuTools &tools,
                            Tuning tuning, Reporter &reporter, PackageContents &contents) {
  manifest::ManifestT &manifest = contents.manifest;
  SmallVector<ModuleOp> modules{*plans.cpu};
  for (const GpuPlan &plan : plans.gpus)
    modules.push_back(*plan.module);
  llvm::erase(modules, ModuleOp());
  WeightPlaces weights = layOutWeights(modules, contents);
  if (*plans.cpu)
    listLookupTables(*plans.cpu, weights, manifest);
  Generator generator(reporter, contents, std::move(weights));

  for (const GpuTarget *target : targets.gpus)
    for (auto [number, plan] : llvm::enumerate(plans.gpus))
      if (llvm::is_contained(plan.targets, target))
        for (KernelSet &set :
             listKernelSets(*plan.module, {*target, tools.tile}, tuning, manifest.is_tuner))
          generator.addGpuKernels(std::move(set), number, *target, tools);
  for (const CpuTarget *target : hasQuads(*plans.cpu) ? targets.cpus : targets.cpusWithoutDot())
    for (KernelSet &set : listKernelSets(*plans.cpu, Scheduler(*target), tuning, manifest.is_tuner))
      generator.addCpuKernels(std::move(set), *target);
  if (*plans.cpu)
    manifest.cpu_plan = generator.addHostPrograms(*plans.cpu, /*isForGpu=*/false);
  for (const GpuPlan &plan : plans.gpus)
    (manifest.gpu_plan ? manifest.more_gpu_plans.emplace_back() : manifest.gpu_plan) =
        generator.addHostPrograms(*plan.module, /*isForGpu=*/true);
  if (llvm::Error error = generator.run(modules.front().getContext()))
    return error;
  for (const std::string &note : {describeMissingCubins(manifest, tools), tuning.describeIgnored()})
    if (!note.empty())
      reporter.note(note);
  return llvm::Error::success();
}
