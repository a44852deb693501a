// The generate stage: plans to machine code, for every target at once.

#pragma once

#include "compiler/package/Package.h"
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

/// Each is null if no target needs it.
struct Plans {
  mlir::OwningOpRef<mlir::ModuleOp> cpu, gpu;
};

/// Adds code, weights and what the manifest says of them to `contents`, whose weights then point
/// into the plans' constants.
llvm::Error generate(const Plans &plans, const TargetList &targets, const GpuTools &tools,
                     Reporter &reporter, PackageContents &contents);

} // namespace tfaot
