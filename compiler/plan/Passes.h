// The passes of the plan stage: primitives to kernels and a host program.

#pragma once

#include "targets/gpu/GpuTarget.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tfaot {

std::unique_ptr<mlir::Pass> createResolveForks(bool isGpu);
std::unique_ptr<mlir::Pass> createBoundIndices();
std::unique_ptr<mlir::Pass> createInlineProducers();
std::unique_ptr<mlir::Pass> createShrinkNests();
std::unique_ptr<mlir::Pass> createFuseEpilogues();
std::unique_ptr<mlir::Pass> createBlockAttention();
std::unique_ptr<mlir::Pass> createElideCopies();
/// The first is for the CPU, and the second for GPUs.
std::unique_ptr<mlir::Pass> createCheckFilters();
std::unique_ptr<mlir::Pass> createDistrustFilters();
std::unique_ptr<mlir::Pass> createReduceThinProducts();
std::unique_ptr<mlir::Pass> createSplitBatches();
/// A tile touches at most `cacheBytes`.
std::unique_ptr<mlir::Pass> createGroupNests(int64_t cacheBytes);
std::unique_ptr<mlir::Pass> createGroupRows();
std::unique_ptr<mlir::Pass> createSplitK(const GpuTarget &target);
/// Targets for which this is equal can share a plan.
std::vector<int64_t> describeSplits(mlir::ModuleOp fused, const GpuTarget &target);
/// The CPU's, which splits for its threads and its cache.
std::unique_ptr<mlir::Pass> createSplitLongSums();
std::unique_ptr<mlir::Pass> createSplitPadding();
/// With `updatesState`, a few slices of a variable are updated in place.
std::unique_ptr<mlir::Pass> createInsertCopies(bool updatesState);
std::unique_ptr<mlir::Pass> createBufferize();
std::unique_ptr<mlir::Pass> createReleaseBuffers();
/// For the CPU alone.
std::unique_ptr<mlir::Pass> createPlaceOutputs();
/// A segment holds at most `segmentBytes`, or one larger tensor.
std::unique_ptr<mlir::Pass> createPlanArena(int64_t segmentBytes);
/// All plans share one table of messages. `earlier` is what it holds so far.
std::unique_ptr<mlir::Pass> createNumberChecks(const std::vector<std::string> &earlier);

} // namespace tfaot
