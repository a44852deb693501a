#include "targets/cpu/ChooseSchedules.h"

#include "dialects/expr/Nests.h"
#include "dialects/prim/Formulas.h"
#include "dialects/support/Elements.h"
#include "targets/cpu/Interleave.h"

using namespace mlir;
using namespace tfaot;

/// Long enough to hide the cost of starting a loop, and short enough to share out a small tensor.
constexpr int64_t kChunkElements = 2048;
/// A formula with more ops has independent work of its own, and is large as it is.
constexpr size_t kMaxInterleavedOps = 48;
/// Up to 3x3 is unrolled whole; of a window up to 7 wide, a row.
constexpr int64_t kMaxUnrolledTerms = 9;
/// For a window. The maximum keeps two units of latency 4 busy, and still fits in 16 registers.
constexpr int64_t kMinAccumulators = 4, kMaxAccumulators = 8;
/// Terms in a thread's smallest piece of work.
constexpr int64_t kChunkTerms = 8192;

/// How many elements to take at a time along an axis.
static int64_t lanesFor(Type element, const Index &extent, const CpuTarget &target) {
  // Narrow elements are usually widened along the way.
  int64_t lanes = target.vectorBytes / std::max<int64_t>(bytesPerElement(element), sizeof(float));
  int64_t needed = std::max<int64_t>(extent.constant().value_or(lanes), 1);
  return std::min(lanes, static_cast<int64_t>(llvm::PowerOf2Ceil(needed)));
}

/// The same along the last axis. A nest that only moves and compares bytes takes more of them,
/// unless that would leave a remainder.
static int64_t channelLanes(prim::Nest nest, Type element, const CpuTarget &target) {
  Index channels = Index::of(nest.getExtents().back());
  auto stopAtWider = [&](Operation *op) {
    bool isWider = op != nest && llvm::any_of(op->getResultTypes(), [](Type type) {
                     return !type.isIndex() && !type.isInteger(1) && !type.isInteger(8);
                   });
    return isWider || isa<arith::IndexCastOp, arith::IndexCastUIOp>(op) ? WalkResult::interrupt()
                                                                        : WalkResult::advance();
  };
  int64_t lanes = lanesFor(element, channels, target);
  if (element.isInteger(8) && !nest->walk(stopAtWider).wasInterrupted())
    while (lanes < target.integerBytes && (channels % (2 * lanes)).is(0))
      lanes *= 2;
  return lanes;
}

static Attribute choose(prim::MapOp op, const CpuTarget &target) {
  int64_t lanes = channelLanes(op, op.getType().getElementType(), target);
  bool isChain = hasFunctions(op.getEpilogue()) &&
                 llvm::range_size(op.getEpilogue().getOps()) <= kMaxInterleavedOps;
  return codegen::CpuMapAttr::get(op.getContext(), lanes, isChain ? kChainsInFlight : 1,
                                  kChunkElements);
}

/// A count that divides the width needs no second copy of the code.
static int64_t choosePixels(const Index &width) {
  for (int64_t pixels = kMaxAccumulators; pixels > 0; --pixels)
    if (pixels >= kMinAccumulators ? (width % pixels).is(0) : width.is(pixels))
      return pixels;
  return kMaxAccumulators;
}

static Attribute chooseWindow(prim::ReduceOp op, const CpuTarget &target) {
  Shape extents = indicesOf(op.getExtents());
  int64_t lanes = channelLanes(op, accumulatorType(op), target);
  int64_t terms = product(indicesOf(op.getReduction())).constant().value_or(kChunkTerms);
  int64_t chunk = std::max(kChunkTerms / std::max<int64_t>(terms, 1), kMinAccumulators * lanes);
  int64_t unrolledAxes = countUnrollableAxes(op, kMaxUnrolledTerms);
  // Without a window to slide, the independent accumulators are those of neighbouring channels.
  bool slides = unrolledAxes > 0;
  int64_t pixels = slides && extents.size() > 1 ? choosePixels(extents.end()[-2]) : 1;
  return codegen::CpuWindowAttr::get(op.getContext(), lanes, slides ? 1 : kMinAccumulators, pixels,
                                     unrolledAxes, chunk);
}

/// Roughly what each term costs if `index`, an argument of the body, is the one to vectorize.
static double costAlong(prim::ReduceOp op, Value index, Value extent, const CpuTarget &target) {
  int64_t maximum = target.vectorBytes / static_cast<int64_t>(sizeof(float));
  double lanes = static_cast<double>(
      std::clamp<int64_t>(Expr(extent).constant().value_or(maximum), 1, maximum));
  double cost = 1 / lanes;
  for (auto read : op.getBody().getOps<prim::ReadOp>()) {
    std::optional<Index> stride = positionOf(read).strideOf(index);
    bool isGather = !stride || stride->constant().value_or(2) > 1;
    cost += isGather ? 1 : 1 / lanes;
  }
  return cost;
}

static Attribute choose(prim::ReduceOp op, const CpuTarget &target) {
  Block &body = op.getBody().front();
  Value lastParallel = body.getArgument(op.getExtents().size() - 1);
  Value length = op.getReduction().back();
  if (costAlong(op, body.getArguments().back(), length, target) >=
      costAlong(op, lastParallel, op.getExtents().back(), target))
    return chooseWindow(op, target);
  return codegen::CpuRowReductionAttr::get(
      op.getContext(), lanesFor(accumulatorType(op), Index::of(length), target));
}

static Attribute choose(prim::ContractOp op, const CpuTarget &target) {
  if (op.getQuads())
    return chooseInt8Gemm(op, target);
  Attribute winograd = chooseWinograd(op, target);
  return winograd ? winograd : chooseGemm(op, target);
}

static Attribute choose(prim::SerialOp op, const CpuTarget &target) {
  Shape batch = indicesOf(op.getExtents());
  int64_t length = batch.empty() ? 1 : batch.back().constant().value_or(1);
  int64_t lanes = 1;
  if (length > 1 && isFormula(op))
    lanes =
        lanesFor(getElementTypeOrSelf(op.getResult(0)), llvm::bit_floor<uint64_t>(length), target);
  return codegen::CpuSerialAttr::get(op.getContext(), lanes);
}

LogicalResult tfaot::chooseCpuSchedules(ModuleOp module, const CpuTarget &target) {
  // A group has nothing to choose: its tiles are the plan's, and its members have their own
  // configs.
  auto chooseFor = [&](Operation *primitive) {
    return llvm::TypeSwitch<Operation *, Attribute>(primitive)
        .Case<prim::MapOp, prim::ReduceOp, prim::ContractOp, prim::SerialOp>(
            [&](auto op) { return choose(op, target); })
        .Default(Attribute());
  };
  return assignConfigs(module, chooseFor, [&](Operation *primitive, Attribute config) {
    return checkCpuConfig(primitive, config, target);
  });
}
