#include "targets/gpu/ChooseSchedules.h"

#include "dialects/expr/Nests.h"
#include "dialects/support/Elements.h"
#include "targets/gpu/Accesses.h"
#include "targets/gpu/Patches.h"
#include "targets/kernel/Kernel.h"
#include "targets/kernel/Members.h"

using namespace mlir;
using namespace tfaot;

/// Each unrolled term is a copy of the fused formula. This covers a 3 x 3 window, or a row of a
/// larger one.
constexpr int64_t kMaxUnrolledTerms = 12;
/// The pixels of a patch. More would take registers from the loads that are in flight.
constexpr int64_t kMaxPixels = 4;
/// Each compute unit should have this many waves, to hide the latency of memory.
constexpr int64_t kMinWaves = 4;
/// A group's tile has about a thousand elements, so more items would stand idle.
constexpr int64_t kMaxItems = 128;

bool tfaot::isGemm(prim::Nest nest) {
  // A smaller result would leave most of a wave idle.
  constexpr int64_t kMinOutputs = 32;
  Shape extents = launchExtents(nest);
  return isa<prim::ContractOp>(*nest) && !extents[1].is(1) && !extents[2].is(1) &&
         (extents[1] * extents[2]).constant().value_or(kMinOutputs) >= kMinOutputs;
}

/// Whether a pixel reads what its neighbour does at a later tap.
static bool hasOverlappingWindows(prim::Nest nest) {
  size_t rank = nest.getExtents().size();
  if (rank < 2 || !isa<prim::ReduceOp>(*nest))
    return false;
  Region &body = nest.getBody();
  return llvm::any_of(body.getOps<prim::ReadOp>(), [&](prim::ReadOp read) {
    std::optional<Index> pixel = positionOf(read).strideOf(body.getArgument(rank - 2));
    std::optional<Index> tap = positionOf(read).strideOf(body.getArguments().back());
    return pixel && tap && !pixel->is(0) && (pixel->is(*tap) || pixel->is(*tap * 2));
  });
}

/// Its lanes and pixels.
static std::pair<int64_t, int64_t> choosePatchSize(prim::Nest nest, const GpuTarget &target) {
  int64_t lanes = Patches(nest).usefulLanes();
  auto fillsDevice = [&](int64_t pixels, int64_t waves) {
    return Patches(nest, lanes, pixels).estimatedCount() >=
           target.computeUnits * target.waveSize * waves;
  };
  if (lanes == 1 || target.registers <= kLeanRegisters || !fillsDevice(1, 1))
    return {1, 1};
  for (int64_t pixels = kMaxPixels; pixels > 1 && hasOverlappingWindows(nest); --pixels)
    if ((indicesOf(nest.getExtents()).end()[-2] % pixels).is(0) && fillsDevice(pixels, kMinWaves))
      return {lanes, pixels};
  return {lanes, 1};
}

static Attribute choosePatches(prim::Nest nest, const GpuBudget &budget) {
  auto [lanes, pixels] = choosePatchSize(nest, budget);
  Patches patches(nest, lanes, pixels);
  int64_t share = std::max(patches.estimatedCount() / (2 * budget.computeUnits), budget.waveSize);
  int64_t groupSize = budget.isMember
                          ? budget.groupSize
                          : coverOf(patches.perLine(), coverOf(share, budget.groupSize));
  return codegen::GpuPatchAttr::get(
      nest->getContext(), groupSize, lanes, pixels,
      countUnrollableAxes(nest, budget.registers <= kLeanRegisters ? 1 : kMaxUnrolledTerms));
}

static Attribute choose(Operation *primitive, const GpuBudget &budget, StringRef tile) {
  MLIRContext *context = primitive->getContext();
  if (isa<prim::GroupOp>(primitive))
    return codegen::GpuGroupAttr::get(context, std::min(budget.groupSize, kMaxItems));
  // Its points are few and long, so small groups spread them over more compute units.
  if (isa<prim::SerialOp>(primitive))
    return codegen::GpuSerialAttr::get(context,
                                       coverOf(launchExtents(primitive).back(), budget.waveSize));
  auto nest = cast<prim::Nest>(primitive);
  if (isGemm(nest))
    return chooseGemm(cast<prim::ContractOp>(primitive), budget, tile);
  if (!isa<prim::MapOp>(primitive))
    if (Attribute sliced = chooseReduction(nest, budget))
      return sliced;
  return choosePatches(nest, budget);
}

/// What is left for each matrix product, after the tensors and the trees of the reductions.
static int64_t sharedBytesPerGemm(prim::GroupOp op, const GpuTarget &target) {
  int64_t bytes = target.sharedBytes;
  for (auto scratch : op.getBody().getOps<prim::EmptyOp>())
    bytes -=
        llvm::alignTo(sizeOf(scratch), kVec4) * bytesPerElement(scratch.getType().getElementType());
  int64_t products = 0;
  for (prim::Nest member : op.getMembers()) {
    if (isGemm(member))
      ++products;
    else if (!isa<prim::MapOp>(*member))
      bytes -= target.groupSize * kVec4 * bytesPerElement(accumulatorType(member));
  }
  return bytes / std::max<int64_t>(products, 1);
}

static GpuBudget budgetOf(Operation *primitive, const GpuTarget &target) {
  GpuBudget budget{target};
  if (auto group = dyn_cast<prim::GroupOp>(primitive->getParentOp())) {
    budget.isMember = true;
    budget.computeUnits = 1;
    budget.groupSize = cast<codegen::GpuGroupAttr>(codegen::getConfig(group)).getGroupSize();
    budget.sharedBytes = sharedBytesPerGemm(group, budget);
  }
  return budget;
}

LogicalResult tfaot::chooseGpuSchedules(ModuleOp module, const GpuTarget &target, StringRef tile) {
  return assignConfigs(
      module, [&](Operation *op) { return choose(op, budgetOf(op, target), tile); },
      [&](Operation *op, Attribute config) {
        return checkGpuConfig(op, config, budgetOf(op, target));
      });
}
