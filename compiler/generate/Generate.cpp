#include "compiler/generate/Generate.h"

#include "compiler/generate/Describe.h"
#include "compiler/generate/Weights.h"
#include "targets/GpuBackends.h"
#include "targets/cpu/GenerateCpu.h"
#include "targets/cpu/HostProgram.h"
#include "targets/gpu/GenerateGpu.h"

#include "mlir/IR/Threading.h"

#include <mutex>

using namespace mlir;
using namespace tfaot;

namespace {

/// Lists the pieces of code to generate, each with a place for its result, so that the artifact
/// does not depend on which thread finishes first.
class Generator {
public:
  Generator(Reporter &reporter, PackageContents &contents, WeightPlaces weights)
      : reporter(reporter), contents(contents), weights(std::move(weights)) {}

  std::unique_ptr<manifest::PlanT> addHostPrograms(ModuleOp plan, StringRef prefix);
  void addCpuKernels(ModuleOp plan, const CpuTarget &target);
  void addGpuKernels(ModuleOp plan, const GpuTarget &target, const GpuTools &tools);
  llvm::Error run(MLIRContext *context);

private:
  struct Job {
    std::string name;
    std::function<void()> work;
  };
  void addObject(const Twine &name, std::function<std::string()> compile);

  Reporter &reporter;
  PackageContents &contents;
  WeightPlaces weights;
  std::vector<Job> jobs;
  std::mutex manifestMutex;
  std::vector<std::optional<llvm::Expected<GpuCode>>> gpuCode;
};

} // namespace

void Generator::addObject(const Twine &name, std::function<std::string()> compile) {
  jobs.push_back(
      {name.str(), [this, place = contents.objects.size(), compile = std::move(compile)] {
         contents.objects[place] = compile();
       }});
  contents.objects.emplace_back();
}

std::unique_ptr<manifest::PlanT> Generator::addHostPrograms(ModuleOp plan, StringRef prefix) {
  std::unique_ptr<manifest::PlanT> described = describePlan(plan, contents.entrySymbols.size());
  for (size_t number = 0; number < described->entries.size(); ++number)
    contents.entrySymbols.push_back((prefix + Twine(number)).str());
  addObject("the host program", [=, this] {
    return compileHostPrograms(*lowerHostPrograms(plan, prefix, weights),
                               contents.packaging.platform);
  });
  return described;
}

void Generator::addCpuKernels(ModuleOp plan, const CpuTarget &target) {
  auto &variant =
      contents.manifest.cpu_variants.emplace_back(std::make_unique<manifest::CpuVariantT>());
  variant->target = target.name;
  variant->name = target.variant;
  variant->features = static_cast<manifest::CpuFeature>(target.requirements);
  variant->first_kernel = contents.cpuKernelSymbols.size();
  std::vector<prim::KernelOp> kernels = kernelsOf(plan);
  for (prim::KernelOp kernel : kernels)
    contents.cpuKernelSymbols.push_back(cpuSymbol(kernel, target));
  for (const std::vector<prim::KernelOp> &piece : cutIntoPieces(kernels))
    addObject(target.name, [this, piece, &target, &bytes = variant->workspace_bytes] {
      CpuCode code = generateForCpu(piece, target, contents.packaging.platform.os);
      std::scoped_lock lock(manifestMutex);
      bytes = std::max<uint64_t>(bytes, code.workspaceBytes);
      return std::move(code.object);
    });
}

void Generator::addGpuKernels(ModuleOp plan, const GpuTarget &target, const GpuTools &tools) {
  jobs.push_back({target.name.str(), [this, place = gpuCode.size(), plan, &target, &tools] {
                    gpuCode[place] = generateForGpu(plan, target, backendFor(target), tools);
                  }});
  gpuCode.emplace_back();
}

llvm::Error Generator::run(MLIRContext *context) {
  std::atomic<size_t> started = 0;
  parallelForEach(context, jobs, [&](const Job &job) {
    reporter.progress(
        llvm::formatv("generating {0} ({1} of {2})", job.name, ++started, jobs.size()));
    job.work();
  });
  llvm::Error problems = llvm::Error::success();
  for (std::optional<llvm::Expected<GpuCode>> &result : gpuCode) {
    llvm::Expected<GpuCode> &code = result.value();
    if (!code) {
      problems = llvm::joinErrors(std::move(problems), code.takeError());
      continue;
    }
    for (manifest::GpuBinaryT &binary : *code)
      contents.manifest.gpu_binaries.push_back(
          std::make_unique<manifest::GpuBinaryT>(std::move(binary)));
  }
  return problems;
}

static bool hasQuads(ModuleOp plan) {
  auto stopAtQuads = [](prim::ContractOp op) {
    return op.getQuads() ? WalkResult::interrupt() : WalkResult::advance();
  };
  return plan && plan.walk(stopAtQuads).wasInterrupted();
}

llvm::Error tfaot::generate(const Plans &plans, const TargetList &targets, const GpuTools &tools,
                            Reporter &reporter, PackageContents &contents) {
  SmallVector<ModuleOp> modules{*plans.cpu, *plans.gpu};
  llvm::erase(modules, ModuleOp());
  WeightPlaces weights = layOutWeights(modules, contents);
  if (*plans.cpu)
    listLookupTables(*plans.cpu, weights, contents.manifest);
  Generator generator(reporter, contents, std::move(weights));

  for (const GpuTarget *target : targets.gpus)
    generator.addGpuKernels(*plans.gpu, *target, tools);
  for (const CpuTarget *target : hasQuads(*plans.cpu) ? targets.cpus : targets.cpusWithoutDot())
    generator.addCpuKernels(*plans.cpu, *target);
  if (*plans.cpu)
    contents.manifest.cpu_plan = generator.addHostPrograms(*plans.cpu, "tfaot_cpu_entry_");
  if (*plans.gpu)
    contents.manifest.gpu_plan = generator.addHostPrograms(*plans.gpu, "tfaot_gpu_entry_");
  if (llvm::Error error = generator.run(modules.front().getContext()))
    return error;
  if (std::string note = describeMissingCubins(contents.manifest, tools); !note.empty())
    reporter.note(note);
  return llvm::Error::success();
}
