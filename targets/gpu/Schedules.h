// The GPU's emitters. Each emits the loop nest that a config describes at the current scope, and
// says how to launch it.

#pragma once

#include "dialects/codegen/Codegen.h"
#include "targets/gpu/GpuKernel.h"

namespace tfaot {

/// Emits the schedule that the primitive's config names.
Launch schedulePrimitive(mlir::Operation *primitive, const GpuKernel &kernel);
Launch schedule(prim::Nest nest, codegen::GpuPatchAttr config, const GpuKernel &kernel);
Launch schedule(prim::Nest nest, codegen::GpuReductionAttr config, const GpuKernel &kernel);
Launch schedule(prim::ContractOp op, codegen::GpuGemmAttr config, const GpuKernel &kernel);
Launch schedule(prim::ContractOp op, codegen::GpuWinogradAttr config, const GpuKernel &kernel);
Launch schedule(prim::SerialOp op, codegen::GpuSerialAttr config, const GpuKernel &kernel);
Launch schedule(prim::GroupOp op, codegen::GpuGroupAttr config, const GpuKernel &kernel);

} // namespace tfaot
