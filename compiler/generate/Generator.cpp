#include "compiler/generate/Generator.h"

#include "compiler/generate/Describe.h"
#include "targets/GpuBackends.h"
#include "targets/cpu/GenerateCpu.h"
#include "targets/cpu/HostProgram.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace tfaot;

void Generator::addObject(const Twine &name, std::function<std::string()> compile) {
  jobs.push_back(
      {name.str(), [this, place = contents.objects.size(), compile = std::move(compile)] {
         contents.objects[place] = compile();
       }});
  contents.objects.emplace_back();
}

manifest::ManifestT &Generator::manifestOf(const KernelSet &set) {
  if (!set.trial)
    return contents.manifest;
  contents.trials.resize(std::max(contents.trials.size(), *set.trial + 1));
  return contents.trials[*set.trial];
}

std::unique_ptr<manifest::PlanT> Generator::addHostPrograms(ModuleOp plan, bool isForGpu) {
  std::string prefix = llvm::formatv("tfaot_entry_{0}_", contents.entrySymbols.size());
  std::unique_ptr<manifest::PlanT> described = describePlan(plan, contents.entrySymbols.size());
  for (size_t number = 0; number < described->entries.size(); ++number)
    contents.entrySymbols.push_back(prefix + std::to_string(number));
  addObject("the host program", [=, this] {
    return compileHostPrograms(*lowerHostPrograms(plan, prefix, weights, isForGpu),
                               contents.packaging.platform);
  });
  return described;
}

void Generator::addCpuKernels(KernelSet set, const CpuTarget &target) {
  std::vector<prim::KernelOp> all = kernelsOf(*set.module), compiled;
  if (!set.trial)
    compiled = all;
  for (const auto &candidate : set.candidates) {
    prim::KernelOp kernel = compiled.emplace_back(all[candidate->kernel]);
    kernel.setSymName((kernel.getSymName() + "_trial" + Twine(set.trial.value_or(0))).str());
  }
  auto &variant =
      manifestOf(set).cpu_variants.emplace_back(std::make_unique<manifest::CpuVariantT>());
  variant->target = target.name;
  variant->name = target.variant;
  variant->features = static_cast<manifest::CpuFeature>(target.requirements);
  variant->first_kernel = contents.cpuKernelSymbols.size();
  variant->candidates = std::move(set.candidates);
  for (prim::KernelOp kernel : all)
    contents.cpuKernelSymbols.push_back(cpuSymbol(kernel, target));
  for (const std::vector<prim::KernelOp> &piece : cutIntoPieces(compiled))
    addObject(target.name, [this, piece, &target, &bytes = variant->workspace_bytes] {
      CpuCode code = generateForCpu(piece, target, contents.packaging.platform.os);
      std::scoped_lock lock(manifestMutex);
      bytes = std::max<uint64_t>(bytes, code.workspaceBytes);
      return std::move(code.object);
    });
  cpuModules.push_back(std::move(set.module));
}

void Generator::addGpuKernels(KernelSet set, size_t plan, const GpuTarget &target,
                              const GpuTools &tools) {
  GpuJob &job = gpuJobs.emplace_back(std::move(set), plan);
  jobs.push_back({target.name.str(), [&job, &target, &tools] {
                    job.code = generateForGpu(*job.set.module, target, backendFor(target), tools);
                  }});
}

llvm::Error Generator::collect(GpuJob &job) {
  llvm::Expected<GpuCode> &code = job.code.value();
  if (!code && job.set.trial) {
    // A candidate that cannot be compiled is no loss.
    llvm::consumeError(code.takeError());
    return llvm::Error::success();
  }
  if (!code)
    return code.takeError();
  for (manifest::GpuBinaryT &binary : *code) {
    binary.plan = job.plan;
    for (const auto &candidate : job.set.candidates)
      binary.candidates.push_back(std::make_unique<manifest::CandidateT>(*candidate));
    manifestOf(job.set).gpu_binaries.push_back(
        std::make_unique<manifest::GpuBinaryT>(std::move(binary)));
  }
  return llvm::Error::success();
}

llvm::Error Generator::run(MLIRContext *context) {
  std::atomic<size_t> started = 0;
  parallelForEach(context, jobs, [&](const Job &job) {
    reporter.progress(
        llvm::formatv("generating {0} ({1} of {2})", job.name, ++started, jobs.size()));
    job.work();
  });
  llvm::Error problems = llvm::Error::success();
  for (GpuJob &job : gpuJobs)
    problems = llvm::joinErrors(std::move(problems), collect(job));
  return problems;
}
