// The pass `choose-schedules` for a GPU. Its choices are defined in dialects/codegen/Codegen.td.

#pragma once

#include "dialects/expr/Index.h"
#include "targets/gpu/GpuTarget.h"
#include "targets/kernel/Configs.h"

namespace tfaot {

/// A target with no more registers than this gets the schedules with the fewest accumulators.
constexpr int64_t kLeanRegisters = 48;

/// Writes a config on each primitive of the kernels that has none. It fails only if one that was
/// already there cannot be used. GEMMs take `tile`, one of `gpuTileNames`, wherever it fits.
mlir::LogicalResult chooseGpuSchedules(mlir::ModuleOp module, const GpuTarget &target,
                                       llvm::StringRef tile = "");

/// What a primitive may use: the whole device, or in a `prim.group` one work-group's share.
struct GpuBudget : GpuTarget {
  /// It must then use exactly `groupSize` items.
  bool isMember = false;

  bool allowsGroupOf(int64_t items) const {
    return isMember ? items == groupSize : items <= groupSize;
  }
};

/// Whether a contraction has both rows and columns, and so operands to reuse.
bool isGemm(prim::Nest nest);
mlir::Attribute chooseGemm(prim::ContractOp op, const GpuBudget &budget, llvm::StringRef tile);
/// The names of the tiles that a GEMM can take, by the cost model's estimate.
std::vector<std::string> rankTiles(prim::ContractOp op, const GpuTarget &target);
/// Null if one work-item for each result is better.
codegen::GpuReductionAttr chooseReduction(prim::Nest nest, const GpuBudget &budget);

ConfigProblem checkGpuConfig(mlir::Operation *primitive, mlir::Attribute config,
                             const GpuBudget &budget);

/// Split-K takes a second launch, so it is the plan that asks for it.
struct SplitKChoice {
  int64_t count = 1;
  /// The number of results that the count was chosen for.
  int64_t results = 1;
};
SplitKChoice chooseGemmSplitK(prim::ContractOp op, const Index &axis, const GpuTarget &target);
SplitKChoice chooseReductionSplitK(prim::Nest nest, const GpuTarget &target);

} // namespace tfaot
