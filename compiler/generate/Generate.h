// The generate stage: plans to machine code, for every target at once.

#pragma once

#include "compiler/package/Package.h"
#include "compiler/tune/Tuning.h"
#include "targets/TargetList.h"
#include "targets/gpu/GenerateGpu.h"

#include "mlir/IR/BuiltinOps.h"

namespace tfaot {

/// What the user sees of a compilation. Any thread may call it.
class Reporter {
public:
  virtual ~Reporter() = default;
  virtual void progress(const llvm::Twine &activity) = 0;
  virtual void note(const llvm::Twine &sentence) = 0;
};

struct GpuPlan {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<const GpuTarget *> targets;
};

struct Plans {
  /// Null if no target needs it.
  mlir::OwningOpRef<mlir::ModuleOp> cpu;
  std::vector<GpuPlan> gpus;
};

/// Adds code, weights and what the manifest says of them to `contents`, whose weights then point
/// into the plans' constants. If its manifest is a tuner's, it gets the trials too.
llvm::Error generate(const Plans &plans, const TargetList &targets, const GpuTools &tools,
                     Tuning tuning, Reporter &reporter, PackageContents &contents);

} // namespace tfaot
