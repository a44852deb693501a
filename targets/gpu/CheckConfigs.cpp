// What the GPU's emitters rely on, for configs that were written by hand.

#include "dialects/expr/Sums.h"
#include "dialects/support/Elements.h"
#include "targets/gpu/ChooseSchedules.h"
#include "targets/gpu/GemmLayout.h"
#include "targets/gpu/Patches.h"
#include "targets/gpu/WinogradSchedule.h"

using namespace mlir;
using namespace tfaot;

constexpr ConfigProblem kRaggedVector =
    "a vector must be one element, or a vec4 that divides its axis";

static bool isWholeVector(int64_t lanes, Value extent) {
  return lanes == 1 || (lanes == kVec4 && (Index::of(extent) % kVec4).is(0));
}

static bool isWholePatch(prim::Nest nest, int64_t lanes) {
  return lanes == 1 ||
         (!Patches(nest).runsDownRows && isWholeVector(lanes, nest.getExtents().back()));
}

static ConfigProblem checkGroupSize(int64_t items, const GpuBudget &budget) {
  if (budget.allowsGroupOf(items))
    return "";
  return budget.isMember ? "a member must use all the work-items of its group"
                         : "the work-group is too large for the target";
}

static ConfigProblem checkLayout(prim::ContractOp op, const GemmLayout &layout,
                                 const GpuBudget &budget) {
  if (layout.sharedElements < layout.minSharedElements())
    return "the tile needs more shared elements";
  if (layout.sharedElements > budget.sharedBytes / bytesPerElement(accumulatorType(op)))
    return "the target has too little shared memory";
  return checkGroupSize(layout.tile.groupSize(), budget);
}

static ConfigProblem checkConfig(prim::Nest nest, codegen::GpuPatchAttr config,
                                 const GpuBudget &budget) {
  Shape extents = indicesOf(nest.getExtents());
  if (!isWholePatch(nest, config.getLanes()))
    return kRaggedVector;
  if (config.getPixels() > 1 && (isa<prim::ContractOp>(*nest) || extents.size() < 2 ||
                                 !(extents.end()[-2] % config.getPixels()).is(0)))
    return "the pixels must divide the axis before the last";
  if (config.getUnrolledAxes() > countUnrollableAxes(nest))
    return kDynamicUnrolling;
  return checkGroupSize(config.getGroupSize(), budget);
}

static ConfigProblem checkConfig(prim::Nest nest, codegen::GpuReductionAttr config,
                                 const GpuBudget &budget) {
  if (isa<prim::MapOp>(*nest))
    return kOtherKindOfConfig;
  if (!isWholePatch(nest, config.getLanes()) ||
      !isWholeVector(config.getRun(), nest.getReduction().back()))
    return kRaggedVector;
  return checkGroupSize(config.getPatches() * config.getSlices(), budget);
}

static bool stagesWholeVectors(prim::ContractOp op, codegen::GpuGemmAttr config) {
  auto isWhole = [&](codegen::StagingAttr staging, Value side) {
    if (op.getQuads() && staging.getAlongDepth() && staging.getWidth() == kVec4)
      return (gemmDepth(op) % kVec4).is(0);
    return isWholeVector(staging.getWidth(),
                         staging.getAlongDepth() ? op.getReduction().back() : side);
  };
  // The last panel of packed weights is filled up.
  bool isPadded =
      op.getPacked() && !config.getRight().getAlongDepth() && config.getRight().getWidth() == kVec4;
  return isWhole(config.getLeft(), op.getExtents()[ContractionAxes(op).rowAxes.back()]) &&
         (isPadded || isWhole(config.getRight(), op.getExtents().back()));
}

static ConfigProblem checkConfig(prim::ContractOp op, codegen::GpuGemmAttr config,
                                 const GpuBudget &budget) {
  if (!isGemm(op))
    return "a GEMM has many rows and columns";
  if (config.getColumnsPerItem() % kVec4 != 0 ||
      config.getDepth() % (config.getSlices() * kVec4) != 0 ||
      (!config.getLeft().getAlongDepth() && config.getRowsPerItem() % kVec4 != 0))
    return "a work-item must load whole vec4s from shared memory";
  if (!stagesWholeVectors(op, config))
    return kRaggedVector;
  if (config.getCompensated() && (!isa<FloatType>(accumulatorType(op)) ||
                                  config.getDepth() / config.getSlices() > kBlockTerms / 2))
    return "only floats in short steps can be compensated";
  return checkLayout(op, GemmLayout::of(op, config), budget);
}

static ConfigProblem checkConfig(prim::ContractOp op, codegen::GpuWinogradAttr config,
                                 const GpuBudget &budget) {
  if (budget.isMember || !winogradWindowOf(op))
    return "this is no 3 x 3 convolution that allows Winograd's algorithm";
  if (config.getRowsPerItem() > kMaxWinogradRowsPerItem)
    return "the work-group has too few items to transform that many rows";
  return checkLayout(op, GemmLayout::of(config), budget);
}

template <typename Op, typename Config>
static ConfigProblem checkAs(Operation *primitive, Config config, const GpuBudget &budget) {
  auto op = dyn_cast<Op>(primitive);
  return op ? checkConfig(op, config, budget) : kOtherKindOfConfig;
}

ConfigProblem tfaot::checkGpuConfig(Operation *primitive, Attribute config,
                                    const GpuBudget &budget) {
  using namespace codegen;
  auto checkLoop = [&](bool isRightKind, int64_t items) {
    return isRightKind ? checkGroupSize(items, budget) : kOtherKindOfConfig;
  };
  return llvm::TypeSwitch<Attribute, ConfigProblem>(config)
      .Case<GpuPatchAttr, GpuReductionAttr>(
          [&](auto typed) { return checkAs<prim::Nest>(primitive, typed, budget); })
      .Case<GpuGemmAttr, GpuWinogradAttr>(
          [&](auto typed) { return checkAs<prim::ContractOp>(primitive, typed, budget); })
      .Case([&](GpuSerialAttr typed) {
        return checkLoop(isa<prim::SerialOp>(primitive), typed.getGroupSize());
      })
      .Case([&](GpuGroupAttr typed) {
        return checkLoop(isa<prim::GroupOp>(primitive), typed.getGroupSize());
      })
      .Default(kOtherKindOfConfig);
}
