// Lists the pieces of code to generate, each with a place for its result, so that the artifact does
// not depend on which thread finishes first.

#pragma once

#include "compiler/generate/Generate.h"
#include "compiler/generate/Weights.h"

#include <deque>
#include <mutex>

namespace tfaot {

/// A copy of a plan's kernels, on which some schedules may have been written.
struct KernelSet {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// Set in a tuner's trial.
  std::optional<size_t> trial;
  std::vector<std::unique_ptr<manifest::CandidateT>> candidates;
};

class Generator {
public:
  Generator(Reporter &reporter, PackageContents &contents, WeightPlaces weights)
      : reporter(reporter), contents(contents), weights(std::move(weights)) {}

  std::unique_ptr<manifest::PlanT> addHostPrograms(mlir::ModuleOp plan, bool isForGpu);
  /// A trial must follow the target's own kernels, and compiles only its candidates.
  void addCpuKernels(KernelSet set, const CpuTarget &target);
  void addGpuKernels(KernelSet set, size_t plan, const GpuTarget &target, const GpuTools &tools);
  llvm::Error run(mlir::MLIRContext *context);

private:
  struct Job {
    std::string name;
    std::function<void()> work;
  };
  struct GpuJob {
    KernelSet set;
    size_t plan;
    std::optional<llvm::Expected<GpuCode>> code;
  };

  void addObject(const llvm::Twine &name, std::function<std::string()> compile);
  manifest::ManifestT &manifestOf(const KernelSet &set);
  llvm::Error collect(GpuJob &job);

  Reporter &reporter;
  PackageContents &contents;
  WeightPlaces weights;
  std::vector<Job> jobs;
  std::mutex manifestMutex;
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> cpuModules;
  std::deque<GpuJob> gpuJobs;
};

} // namespace tfaot
