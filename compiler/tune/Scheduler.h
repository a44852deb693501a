// A target as tuning sees it: something that chooses schedules, and can be made to choose others.

#pragma once

#include "targets/cpu/CpuTarget.h"
#include "targets/gpu/GpuTarget.h"
#include "targets/kernel/Configs.h"

namespace tfaot {

/// The config of each primitive of a kernel that has one, outermost first.
using Schedule = llvm::SmallVector<mlir::Attribute, 1>;

/// Names what a kernel computes, whatever its number and its nodes. It has no configs yet.
std::string keyOf(prim::KernelOp kernel);

/// Each config as the IR spells it.
std::vector<std::string> spell(const Schedule &schedule);

class Scheduler {
public:
  explicit Scheduler(const CpuTarget &target);
  /// `tile` is that of --gpu-tile.
  Scheduler(const GpuTarget &target, llvm::StringRef tile);

  /// As a tuning file spells it.
  llvm::StringRef name() const { return targetName; }
  /// Schedules other than the default that are worth timing, the most promising first.
  std::vector<Schedule> candidatesFor(prim::KernelOp kernel) const;
  /// Writes one of its candidates on a kernel.
  void apply(const Schedule &schedule, prim::KernelOp kernel) const;

private:
  using Chooser = std::function<mlir::LogicalResult(mlir::ModuleOp)>;

  std::string targetName;
  Chooser choose;
  /// The same chooser under other assumptions, so that every candidate is one that it might make.
  std::function<std::vector<Chooser>(prim::KernelOp)> variationsFor;
};

} // namespace tfaot
