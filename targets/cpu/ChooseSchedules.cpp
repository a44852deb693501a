#include "targets/cpu/ChooseSchedules.h"

#include "dialects/expr/Nests.h"
#include "dialects/prim/Formulas.h"
#include "dialects/support/Elements.h"
#include "targets/cpu/Interleave.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/Uniformity.h"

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
/// A last axis up to this long is joined with the one before it.
constexpr int64_t kMaxNarrowChannels = 8;
/// A longer row repays the start of its loop.
constexpr int64_t kMaxCollapsedRow = 64;
/// Several cache lines each way, and a buffer that stays in the first cache.
constexpr int64_t kTransposeBlock = 64;
/// With this many vectors along an axis, a slow remainder does not count.
constexpr int64_t kManyVectors = 16;
/// Two cache lines, and enough sums in flight for the rate at which they are loaded.
constexpr int64_t kMaxLoopBytes = 128;

/// How many elements to take at a time along an axis.
static int64_t lanesFor(Type element, const Index &extent, const CpuTarget &target) {
  // Narrow elements are usually widened along the way.
  int64_t lanes = target.vectorBytes / std::max<int64_t>(bytesPerElement(element), sizeof(float));
  int64_t needed = std::max<int64_t>(extent.constant().value_or(lanes), 1);
  return std::min(lanes, static_cast<int64_t>(llvm::PowerOf2Ceil(needed)));
}

/// The same for a nest. One that only moves and compares bytes takes more of them, unless a
/// remainder would be a large part of the work.
static int64_t lanesAlong(const Index &channels, prim::Nest nest, Type element,
                          const CpuTarget &target) {
  auto stopAtWider = [&](Operation *op) {
    bool isWider = op != nest && llvm::any_of(op->getResultTypes(), [](Type type) {
                     return !type.isIndex() && !type.isInteger(1) && !type.isInteger(8);
                   });
    return isWider || isa<arith::IndexCastOp, arith::IndexCastUIOp>(op) ? WalkResult::interrupt()
                                                                        : WalkResult::advance();
  };
  int64_t lanes = lanesFor(element, channels, target);
  if (element.isInteger(8) && !nest->walk(stopAtWider).wasInterrupted())
    while (lanes < target.integerBytes &&
           ((channels % (2 * lanes)).is(0) || channels.constant() >= 2 * lanes * kManyVectors))
      lanes *= 2;
  return lanes;
}

static bool isShorter(Value extent, int64_t length) {
  return (length - 1 - Index::of(extent)).isNonNegative();
}

/// Whether the last axis is short, and the reads of neighbouring pixels are near each other.
static bool isNarrow(prim::Nest op, int64_t lanes) {
  int64_t channels = Index::of(op.getExtents().back()).constant().value_or(0);
  if (op.getExtents().size() < 2 || channels % lanes == 0 || channels > kMaxNarrowChannels ||
      isShorter(op.getExtents().drop_back().back(), lanes))
    return false;
  auto strideAlong = [&](const Index &position, Region &region, size_t fromEnd) {
    std::optional<Index> stride =
        position.strideOf(region.getArgument(op.getExtents().size() - 1 - fromEnd));
    return stride ? stride->constant() : std::nullopt;
  };
  auto staysNear = [&](Region &region) {
    return llvm::all_of(region.getOps<prim::ReadOp>(), [&](prim::ReadOp read) {
      return std::abs(strideAlong(positionOf(read), region, 1).value_or(INT64_MAX)) <= 2 * channels;
    });
  };
  Index written = positionWritten(op);
  return strideAlong(written, op.getEpilogue(), 0) == 1 &&
         strideAlong(written, op.getEpilogue(), 1) == channels && staysNear(op.getEpilogue()) &&
         (op.getBody().empty() || staysNear(op.getBody()));
}

/// Whether rows may be short, and may turn out to lie end to end.
static bool mayCollapse(prim::MapOp op) {
  Index length = Index::of(op.getExtents().back());
  std::optional<SmallVector<Shape>> strides = stridesOfAccesses(op);
  if (op.getExtents().size() < 2 || length.constant() > kMaxCollapsedRow || !strides)
    return false;
  // With a dynamic length of 1, any stride does.
  return !length.constant() || llvm::none_of(*strides, [&](const Shape &own) {
    return (own.end()[-2] - own.back() * length).constant().value_or(0) != 0;
  });
}

static std::optional<size_t> axisToTranspose(prim::MapOp op, int64_t lanes) {
  if (isShorter(op.getExtents().back(), lanes / 2))
    return std::nullopt;
  for (auto [axis, extent] : llvm::enumerate(op.getExtents().drop_back()))
    if (!isShorter(extent, lanes / 2) && !readsAcross(op, axis).empty())
      return axis;
  return std::nullopt;
}

static Attribute choose(prim::MapOp op, const CpuTarget &target) {
  Type element = op.getType().getElementType();
  if (int64_t full = lanesFor(element, target.vectorBytes, target); full > 1) {
    if (isNarrow(op, full))
      return codegen::CpuNarrowAttr::get(op.getContext(), full, kChunkElements);
    if (std::optional<size_t> axis = axisToTranspose(op, full))
      return codegen::CpuTransposeAttr::get(op.getContext(), full, *axis, kTransposeBlock);
  }
  bool isChain = hasFunctions(op.getEpilogue()) &&
                 llvm::range_size(op.getEpilogue().getOps()) <= kMaxInterleavedOps;
  int64_t chains = isChain ? kChainsInFlight : 1;
  if (int64_t full = lanesAlong(kChunkElements, op, element, target); full > 1 && mayCollapse(op))
    return codegen::CpuCollapsedMapAttr::get(op.getContext(), full, chains, kChunkElements);
  int64_t lanes = lanesAlong(Index::of(op.getExtents().back()), op, element, target);
  return codegen::CpuMapAttr::get(op.getContext(), lanes, chains, kChunkElements);
}

/// A count that divides the width needs no second copy of the code.
static int64_t choosePixels(const Index &width) {
  for (int64_t pixels = kMaxAccumulators; pixels > 0; --pixels)
    if (pixels >= kMinAccumulators ? (width % pixels).is(0) : width.is(pixels))
      return pixels;
  return kMaxAccumulators;
}

/// Pixels share the reads of a large filter, as the taps of a filter's gradient do those of an
/// image.
static int64_t countSharingPixels(prim::ReduceOp op) {
  constexpr int64_t kMaxSharing = 3;
  Value pixel = op.getBody().getArgument(op.getExtents().size() - 2);
  int64_t width = Index::of(op.getExtents().drop_back().back()).constant().value_or(kMaxSharing);
  auto isShared = [&](prim::ReadOp read) { return !prim::dependsOn(read, pixel); };
  return llvm::any_of(op.getBody().getOps<prim::ReadOp>(), isShared)
             ? std::clamp<int64_t>(width, 1, kMaxSharing)
             : 1;
}

static Attribute chooseWindow(prim::ReduceOp op, const CpuTarget &target) {
  Shape extents = indicesOf(op.getExtents());
  int64_t lanes = lanesAlong(Index::of(op.getExtents().back()), op, accumulatorType(op), target);
  int64_t terms = product(indicesOf(op.getReduction())).constant().value_or(kChunkTerms);
  int64_t chunk = std::max(kChunkTerms / std::max<int64_t>(terms, 1), kMinAccumulators * lanes);
  int64_t unrolledAxes = countUnrollableAxes(op, kMaxUnrolledTerms);
  // Without a window to slide, the independent accumulators are those of neighbouring channels.
  bool slides = unrolledAxes > 0;
  int64_t pixels = extents.size() < 2 ? 1
                   : slides           ? choosePixels(extents.end()[-2])
                                      : countSharingPixels(op);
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
    // A short stride takes that many loads, each with a shuffle.
    int64_t step = stride ? std::abs(stride->constant().value_or(maximum)) : maximum;
    cost += step <= 1 ? 1 / lanes : std::min(2 * static_cast<double>(step) / lanes, 1.0);
  }
  return cost;
}

static Attribute choose(prim::ReduceOp op, const CpuTarget &target) {
  if (int64_t full = lanesFor(accumulatorType(op), target.vectorBytes, target);
      isShorter(op.getExtents().back(), full / 2) && isNarrow(op, full))
    return codegen::CpuNarrowAttr::get(op.getContext(), full, kChunkElements);
  Block &body = op.getBody().front();
  Value lastParallel = body.getArgument(op.getExtents().size() - 1);
  Value length = op.getReduction().back();
  if (costAlong(op, body.getArguments().back(), length, target) >=
      costAlong(op, lastParallel, op.getExtents().back(), target))
    return chooseWindow(op, target);
  int64_t lanes = lanesAlong(Index::of(length), op, accumulatorType(op), target);
  // A term with a function takes longer than it does to add it.
  bool isChain =
      lanes > 1 && !hasFunctions(op.getBody()) && !isShorter(length, kManyVectors * lanes);
  return codegen::CpuRowReductionAttr::get(op.getContext(), lanes, isChain ? kMinAccumulators : 1);
}

static Attribute choose(prim::ContractOp op, const CpuTarget &target) {
  if (op.getQuads())
    return chooseInt8Gemm(op, target);
  Attribute winograd = chooseWinograd(op, target);
  return winograd ? winograd : chooseGemm(op, target);
}

static Attribute choose(prim::SerialOp op, const CpuTarget &target) {
  Type element = getElementTypeOrSelf(op.getResult(0));
  auto config = [&](int64_t lanes, int64_t vectors, int64_t loopLanes) {
    return codegen::CpuSerialAttr::get(op.getContext(), lanes, vectors, loopLanes);
  };
  Index length = op.getExtents().empty() ? 1 : Index::of(op.getExtents().back());
  if (std::optional<int64_t> known = length.constant(); isFormula(op))
    return config(lanesFor(element, known ? llvm::bit_floor<uint64_t>(*known) : length, target), 1,
                  1);
  if (int64_t lanes = lanesFor(element, length, target); lanes > 1) {
    Uniformity uniformity(op.getBody().getArgument(op.getExtents().size() - 1));
    if (uniformity.allowsVectors())
      return config(lanes, uniformity.isRegular() ? kMinAccumulators : 1, 1);
  }
  int64_t lanes = lanesFor(element, target.vectorBytes, target);
  int64_t vectors = std::min(kMinAccumulators, kMaxLoopBytes / target.vectorBytes);
  return config(1, 1, lanes == 1 ? 1 : lanes * vectors);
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
