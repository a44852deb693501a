// The steps from a scheduled kernel to what any Vulkan device can compute, in their order.

#pragma once

#include "targets/vulkan/Shader.h"

namespace tfaot::vulkan {

/// Replaces the parameters, the work-group's ops and every access of memory by the shader's.
void lowerInterface(mlir::func::FuncOp kernel, Shader &shader, int64_t windows);

/// Replaces the float ops that Vulkan lacks, or that a driver may assume never meet a NaN.
void lowerFloats(mlir::func::FuncOp kernel);

/// Leaves no integers but bools and words: a narrow one fills a word, and an int64 takes two.
void lowerIntegers(mlir::func::FuncOp kernel);

/// From `scf` to SPIR-V's structured control flow. Upstream's conversion leaves the results of a
/// loop undefined if it has no iteration.
void lowerControlFlow(mlir::func::FuncOp kernel);

} // namespace tfaot::vulkan
