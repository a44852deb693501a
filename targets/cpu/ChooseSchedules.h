// The pass `choose-schedules` for a CPU. Its choices are defined in dialects/codegen/Codegen.td.

#pragma once

#include "targets/cpu/CpuTarget.h"
#include "targets/kernel/Configs.h"

namespace tfaot {

/// Writes a config on each primitive of the kernels that has none. It fails only if one that was
/// already there cannot be used.
mlir::LogicalResult chooseCpuSchedules(mlir::ModuleOp module, const CpuTarget &target);

/// A GEMM, a GEMV, or both.
mlir::Attribute chooseGemm(prim::ContractOp op, const CpuTarget &target);
codegen::CpuInt8GemmAttr chooseInt8Gemm(prim::ContractOp op, const CpuTarget &target);
/// Null if the algorithm is not allowed, or the direct sum is as fast.
codegen::CpuWinogradAttr chooseWinograd(prim::ContractOp op, const CpuTarget &target);

ConfigProblem checkCpuConfig(mlir::Operation *primitive, mlir::Attribute config,
                             const CpuTarget &target);

} // namespace tfaot
