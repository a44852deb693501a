// Chooses how many work-items share each result of a reduction or a GEMV.

#include "targets/gpu/Accesses.h"
#include "targets/gpu/ChooseSchedules.h"
#include "targets/gpu/Patches.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// With fewer terms than this, the tree costs more than it saves.
constexpr int64_t kMinSlicedTerms = 32;
/// The same where loads coalesce without slices, and the outputs may well be many: up to 11 x 11.
constexpr int64_t kMaxWindowElements = 128;
/// A slice's loads should outweigh its share of the tree.
constexpr int64_t kMinLoadsPerSlice = 2;
/// Elements that are loaded side by side: a cache line of floats.
constexpr int64_t kCoalescedElements = 16;
/// Reducing this many terms in each work-item takes as long as split-K's second launch.
constexpr int64_t kTermsPerLaunch = 64;

/// Of a contraction's two operands, the matrix counts.
static Run runOfTerms(const Patches &patches) {
  prim::Nest nest = patches.nest;
  bool isRight = isa<prim::ContractOp>(*nest) && !patches.runsDownRows;
  return runOfTerm(nest, isRight ? 1 : 0, nest.getBody().getNumArguments() - 1);
}

codegen::GpuReductionAttr tfaot::chooseReduction(prim::Nest nest, const GpuBudget &budget) {
  Patches points(nest);
  Index terms = product(indicesOf(nest.getReduction()));
  auto isShorterThan = [&](int64_t limit) { return terms.constant().value_or(limit) < limit; };
  Run access = runOfTerms(points);
  bool isContiguous = access != Run::None;
  std::optional<int64_t> count = (points.lines() * points.perLine()).constant();
  bool fillsDevice =
      count ? *count >= budget.computeUnits * budget.groupSize : isShorterThan(kMaxWindowElements);
  if (isShorterThan(kMinSlicedTerms) || (fillsDevice && !isContiguous))
    return {};

  bool isLean = budget.registers <= kLeanRegisters;
  int64_t lanes = isContiguous || isLean ? 1 : points.usefulLanes();
  int64_t run = access == Run::Wide && !isLean ? kVec4 : 1;
  Index perLine = Patches(nest, lanes).perLine();
  auto config = [&](int64_t patches, int64_t slices) {
    return slices == 1 ? codegen::GpuReductionAttr()
                       : codegen::GpuReductionAttr::get(nest->getContext(), patches, slices, lanes,
                                                        run, isContiguous);
  };
  if (budget.isMember) {
    int64_t minSlices = isContiguous ? kCoalescedElements / run : 2;
    int64_t patches = coverOf(perLine, budget.groupSize / minSlices);
    return config(patches, budget.groupSize / patches);
  }
  int64_t minPatches = isContiguous ? 1 : coverOf(perLine, kCoalescedElements / lanes);
  int64_t maxSlices = isContiguous && fillsDevice ? budget.waveSize : budget.groupSize / minPatches;
  int64_t slices = coverOf(terms / (run * kMinLoadsPerSlice), maxSlices);
  int64_t fillingWave = coverOf(perLine, std::max<int64_t>(budget.waveSize / slices, 1));
  return config(std::max(minPatches, fillingWave), slices);
}

SplitKChoice tfaot::chooseReductionSplitK(prim::Nest nest, const GpuTarget &target) {
  Patches patches(nest);
  int64_t points = minimumSize(patches.lines() * patches.perLine());
  int64_t terms =
      product(indicesOf(nest.getReduction())).constant().value_or(kLongDynamicReduction);
  int64_t perGroup =
      runOfTerms(patches) == Run::None ? coverOf(patches.perLine(), kCoalescedElements) : 1;
  int64_t groups = llvm::divideCeilSigned(points, perGroup);
  int64_t termsPerItem = terms * perGroup / target.groupSize;
  int64_t splits = std::min(4 * target.computeUnits / groups, termsPerItem / kTermsPerLaunch);
  if (splits < 4)
    return {};
  // The device may have room for more results than the minimum.
  return {static_cast<int64_t>(llvm::bit_floor<uint64_t>(splits)),
          std::max(points, target.computeUnits * perGroup / splits)};
}
