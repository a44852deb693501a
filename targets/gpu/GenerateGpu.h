#pragma once

#include "targets/gpu/GpuBackend.h"

namespace tfaot {

/// A target's binaries, best first.
using GpuCode = std::vector<manifest::GpuBinaryT>;

/// The tiles that a contraction may take.
std::vector<std::string> gpuTileNames();

/// Emits the loops of each kernel of `module`, whose schedules have been chosen, into a new module.
mlir::OwningOpRef<mlir::ModuleOp> scheduleForGpu(mlir::ModuleOp module, const GpuTarget &target);

/// Chooses schedules for, emits and lowers the kernels. Several threads may do so at once with one
/// module.
llvm::Expected<GpuCode> generateForGpu(mlir::ModuleOp module, const GpuTarget &target,
                                       GpuBackend backend, const GpuTools &tools);

/// A sentence on the targets that have PTX and no cubin. Empty if there are none.
std::string describeMissingCubins(const manifest::ManifestT &manifest, const GpuTools &tools);

} // namespace tfaot
