// The GPU schedules. Each decides which work-item computes which point, emits that loop nest at the
// current scope, and says how to launch it.

#pragma once

#include "targets/gpu/GpuKernel.h"

namespace tfaot::schedules {

/// Chooses among those below.
Launch primitive(mlir::Operation *op, const GpuKernel &kernel);

/// Whether a contraction has both rows and columns, and so operands to reuse.
bool isGemm(prim::Nest nest);

/// A work-item for each few neighbouring points, with all their terms: maps and windows.
Launch patches(prim::Nest nest, const GpuKernel &kernel);
/// Several work-items for each point, if that is better: long reductions, and products of a matrix
/// and a vector.
std::optional<Launch> slices(prim::Nest nest, const GpuKernel &kernel);
/// A work-group for each tile of the result, which stages its operands in shared memory.
Launch contract(prim::ContractOp op, const GpuKernel &kernel);
/// A work-group for each tile, with what the members hand to each other in shared memory.
Launch group(prim::GroupOp op, const GpuKernel &kernel);

/// A reduction that is cut into parts, which a second launch then combines.
struct SplitKChoice {
  int64_t count = 1;
  /// The results that the count was chosen for.
  int64_t results = 1;
};

/// Where few results have a dynamic number of terms, it is taken to be this. A long sum must not be
/// slow, and a run with a much shorter one leaves it whole.
constexpr int64_t kLongDynamicReduction = 1 << 16;

SplitKChoice chooseGemmSplitK(prim::ContractOp op, const Index &axis, const GpuTarget &target);
SplitKChoice chooseReductionSplitK(prim::Nest nest, const GpuTarget &target);

} // namespace tfaot::schedules
