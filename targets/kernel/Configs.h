// The part of `choose-schedules` that is the same for CPUs and GPUs.

#pragma once

#include "dialects/codegen/Codegen.h"
#include "dialects/prim/Prim.h"

namespace tfaot {

/// Why a config cannot be used for a primitive. Empty if it can.
using ConfigProblem = llvm::StringRef;
constexpr ConfigProblem kOtherKindOfConfig = "it is for another kind of primitive or device";
constexpr ConfigProblem kDynamicUnrolling = "only static reduced axes can be unrolled";

/// Gives each primitive of the kernels the config that `choose` returns, if that is not null. One
/// that has a config keeps it, unless `check` finds a problem. A group comes before its members.
mlir::LogicalResult
assignConfigs(mlir::ModuleOp module, llvm::function_ref<mlir::Attribute(mlir::Operation *)> choose,
              llvm::function_ref<ConfigProblem(mlir::Operation *, mlir::Attribute)> check);

/// All targets share a plan, so each writes its configs on a copy.
mlir::OwningOpRef<mlir::ModuleOp> cloneKernels(llvm::ArrayRef<prim::KernelOp> kernels,
                                               mlir::MLIRContext *context);

/// How many of the last reduced axes are static and have at most `maxTerms` points together.
int64_t countUnrollableAxes(prim::Nest nest, int64_t maxTerms = INT32_MAX);

} // namespace tfaot
