#pragma once

#include "targets/cpu/CpuTarget.h"
#include "targets/kernel/Kernel.h"

namespace tfaot {

/// The symbol of a kernel's `tfaot_cpu_kernel`.
std::string cpuSymbol(prim::KernelOp kernel, const CpuTarget &target);

/// Emits the loops of each kernel of `module`, whose schedules have been chosen, into a new module.
mlir::OwningOpRef<mlir::ModuleOp> scheduleForCpu(mlir::ModuleOp module, const CpuTarget &target);

/// Pieces to generate in parallel. The cut does not depend on the machine, so neither does the
/// code.
std::vector<std::vector<prim::KernelOp>> cutIntoPieces(mlir::ArrayRef<prim::KernelOp> kernels);

struct CpuCode {
  std::string object;
  /// What each thread needs: the maximum over the kernels.
  int64_t workspaceBytes = 0;
};

/// Chooses schedules for, emits and compiles one or more kernels. Several threads may do so at once
/// with one module's.
CpuCode generateForCpu(llvm::ArrayRef<prim::KernelOp> kernels, const CpuTarget &target,
                       Os os = Os::Linux);

/// The object file of what `lowerHostPrograms` returns.
std::string compileHostPrograms(mlir::ModuleOp lowered, const Platform &platform);

} // namespace tfaot
