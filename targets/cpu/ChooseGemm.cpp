// Chooses a contraction's microkernel and its cache blocking, from its sizes and the target.

#include "dialects/support/Elements.h"
#include "targets/cpu/ChooseSchedules.h"
#include "targets/cpu/DotProduct.h"
#include "targets/cpu/Int8Winograd.h"
#include "targets/cpu/PackRight.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;

/// Each row and each panel takes one of x86-64's sixteen general registers.
constexpr int64_t kMaxRows = 8;
constexpr int64_t kMaxVectors = 8;
/// For a task's accumulators, and for a right operand that has to be packed, unless the cache is
/// tiny.
constexpr int64_t kMaxScratchBytes = int64_t{64} << 10;
/// Where all the weights stay in the cache, short tasks share out better.
constexpr int64_t kShortTaskTiles = 4;
/// What finding a row among several axes costs, in issue slots.
constexpr double kRowCost = 10;

/// In a GEMV, each panel is a stream for the prefetchers. Fewer hide less latency, and more evict
/// each other, since panels often lie a multiple of the first cache's way apart.
constexpr int64_t kPanelsInStrip = 4;
/// Independent accumulators that keep up with two loads a cycle, at a latency of 4.
constexpr int64_t kGemvAccumulators = 8;
/// A batch, perhaps times a number of steps. With more, the rows are an image's pixels.
constexpr size_t kMaxDynamicRowAxes = 2;

namespace {

/// A size that is dynamic has no value.
struct GemmSizes {
  Index rows;
  std::optional<Index> line;
  std::optional<int64_t> columns;
  /// The last reduced axis, and the product of the others: a convolution's input channels, and the
  /// points of its window.
  std::optional<int64_t> depth, taps;
  int64_t elementBytes;
  bool isPacked, isInGroup;
};

} // namespace

/// The last row axis, if a tile might follow it alone. A dynamic one is likely to be long only in
/// an image: under a window, or in the tile of a group.
static std::optional<Index> lineOf(const ContractionAxes &axes, bool isImage) {
  if (axes.rowShape.size() < 2 || !(isImage || axes.rowShape.back().constant()))
    return std::nullopt;
  return axes.rowShape.back();
}

static GemmSizes sizesOf(prim::ContractOp op) {
  ContractionAxes axes(op);
  Shape taps = indicesOf(op.getReduction());
  Index depth = taps.pop_back_val();
  bool isInGroup = isa<prim::GroupOp>(op->getParentOp());
  return {product(axes.rowShape),   lineOf(axes, !taps.empty() || isInGroup),
          axes.columns.constant(),  depth.constant(),
          product(taps).constant(), bytesPerElement(accumulatorType(op)),
          loadsPanelsInPlace(op),   isInGroup};
}

static int64_t divideUp(int64_t a, int64_t b) { return llvm::divideCeilSigned(a, b); }

/// The size of the fewest equal pieces of at most `maximum` that make up `size`.
static int64_t evenPiece(std::optional<int64_t> size, int64_t maximum) {
  maximum = std::max<int64_t>(maximum, 1);
  return size && *size > 0 ? divideUp(*size, divideUp(*size, maximum)) : maximum;
}

/// The issue slots that a row takes, where tiles cover `rows` of them at a time.
static double costOfRow(const Microkernel &tile, int64_t rows, const GemmSizes &sizes,
                        const CpuTarget &target) {
  int64_t terms = sizes.depth.value_or(kLargeDynamicSize) * sizes.taps.value_or(1);
  return tile.cost(rows, sizes.columns.value_or(kLargeDynamicSize), target) *
         static_cast<double>(terms) / static_cast<double>(rows);
}

static codegen::CpuGemmAttr chooseBlocking(const GemmSizes &sizes, codegen::CpuGemvAttr gemv,
                                           const CpuTarget &target, MLIRContext *context) {
  int64_t rows = estimateForCpu(sizes.rows);
  int64_t columns = sizes.columns.value_or(kLargeDynamicSize);
  auto tileFor = [&](int64_t count) {
    return Microkernel::choose(count, columns, sizes.elementBytes, kMaxRows, kMaxVectors, target);
  };
  Microkernel microkernel = tileFor(rows);

  int64_t weightBytes = sizes.isPacked ? sizes.depth.value_or(0) * sizes.taps.value_or(0) *
                                             sizes.columns.value_or(0) * sizes.elementBytes
                                       : INT64_MAX;
  // Whichever operand is not kept is read again for each task, so it should stay in the cache.
  bool rowsAreLarger = rows > columns * sizes.taps.value_or(1);
  bool keepsRows = weightBytes <= target.cacheBytes / (rowsAreLarger ? 2 : 4);
  // The tile of a group is in the cache already.
  bool prefetchesResult = !sizes.isInGroup && sizes.columns > microkernel.columns() &&
                          rows * columns * sizes.elementBytes > target.cacheBytes / 2;

  bool followsLines = false;
  if (sizes.line && keepsRows) {
    int64_t line = estimateForCpu(*sizes.line);
    auto strips = static_cast<double>(divideUp(columns, microkernel.columns()));
    followsLines = costOfRow(tileFor(line), line, sizes, target) <=
                   costOfRow(microkernel, rows, sizes, target) + (kRowCost * strips);
    if (followsLines)
      microkernel = tileFor(line);
  }
  int64_t tileRows = microkernel.rows;

  // The weights of this step and the next take half of the cache at most.
  int64_t rowBytes = microkernel.columns() * sizes.elementBytes;
  int64_t scratchBytes = std::min(kMaxScratchBytes, target.cacheBytes / 4);
  int64_t terms = std::min((sizes.isPacked ? target.cacheBytes / 4 : scratchBytes) / rowBytes,
                           kMaxTermsPerStep);
  int64_t depthPerStep = evenPiece(sizes.depth, terms);
  bool splitsDepth = sizes.depth != depthPerStep;
  int64_t tapsPerStep = splitsDepth ? 1 : evenPiece(sizes.taps, terms / depthPerStep);

  std::optional<int64_t> tiles =
      ceilDiv(followsLines ? *sizes.line : sizes.rows, tileRows).constant();
  // Each task packs its right operand again.
  int64_t taskBytes = sizes.isPacked ? scratchBytes : 2 * scratchBytes;
  int64_t tilesPerTask =
      evenPiece(tiles, keepsRows ? kShortTaskTiles : taskBytes / (rowBytes * tileRows));
  return codegen::CpuGemmAttr::get(context, microkernel.toAttribute(context), depthPerStep,
                                   tapsPerStep, tilesPerTask, keepsRows, followsLines,
                                   prefetchesResult, gemv);
}

static codegen::CpuGemvAttr chooseGemv(const GemmSizes &sizes, const CpuTarget &target,
                                       MLIRContext *context) {
  int64_t lanes = std::min(target.vectorBytes / sizes.elementBytes, kPanelWidth);
  int64_t maxVectors =
      std::min({kPanelsInStrip * kPanelWidth / lanes, kGemvAccumulators, target.maxTileVectors});
  int64_t needed = sizes.columns ? divideUp(*sizes.columns, lanes) : maxVectors;
  int64_t vectors = std::clamp<int64_t>(needed, 1, maxVectors);
  return codegen::CpuGemvAttr::get(context, vectors, lanes, kGemvAccumulators / vectors);
}

/// Whether a dynamic number of rows is 1 often enough to be worth the code.
static bool isOftenOne(prim::ContractOp op, const Index &rows) {
  return op.getReduction().size() == 1 && !isRightTransposed(op) && rows.constantTerm() == 0 &&
         rows.terms().size() == 1 && rows.terms()[0].coefficient == 1 &&
         rows.terms()[0].factors.size() <= kMaxDynamicRowAxes;
}

Attribute tfaot::chooseGemm(prim::ContractOp op, const CpuTarget &target) {
  GemmSizes sizes = sizesOf(op);
  codegen::CpuGemvAttr gemv = chooseGemv(sizes, target, op.getContext());
  if (sizes.rows.is(1))
    return gemv;
  return chooseBlocking(sizes, isOftenOne(op, sizes.rows) ? gemv : codegen::CpuGemvAttr(), target,
                        op.getContext());
}

codegen::CpuInt8GemmAttr tfaot::chooseInt8Gemm(prim::ContractOp op, const CpuTarget &target) {
  // The rows lie in a buffer, and so share one general register.
  constexpr int64_t kMaxTileRows = 16;
  constexpr int64_t kMaxTaskRows = 128;
  // Half of a first-level cache.
  constexpr int64_t kMaxAccumulatorBytes = 16 << 10;
  // After a longer reduction, the trip of the accumulators through memory hardly counts.
  constexpr int64_t kMaxTermsForUnrolling = 256;
  constexpr int64_t kMinWinogradColumns = 32, kMinWinogradPairs = 8;

  GemmSizes sizes = sizesOf(op);
  int64_t columns = sizes.columns.value_or(kLargeDynamicSize);
  int64_t terms = sizes.depth.value() * sizes.taps.value();
  int64_t lanes = target.integerBytes / prim::kQuad;
  DotProduct dot(op, target, lanes);
  // The transforms pay only over many columns, and where few pairs are half empty.
  std::optional<Index> pairs = countWinogradPairs(op);
  bool isWinograd = pairs && target.dot != DotInstruction::None &&
                    runsInt8Winograd(op, target, lanes) && columns >= kMinWinogradColumns &&
                    estimateForCpu(*pairs) >= kMinWinogradPairs &&
                    5 * estimateForCpu(*pairs) <= 3 * estimateForCpu(sizes.rows);
  if (isWinograd)
    sizes.rows = *pairs;
  Microkernel tile =
      Microkernel::chooseWithin({lanes, kMaxVectors, kMaxTileRows}, dot.temporaries(),
                                estimateForCpu(sizes.rows), columns, target);
  // Each task reads its weights again, so it has many rows even if they overflow the cache.
  int64_t rows = std::min({kMaxTaskRows, kMaxAccumulatorBytes / (tile.columns() * prim::kQuad),
                           2 * target.cacheBytes / (terms * dot.parts())});
  int64_t tiles = evenPiece(ceilDiv(sizes.rows, tile.rows).constant(), rows / tile.rows);
  bool unrolls = !isWinograd && terms * dot.parts() <= kMaxTermsForUnrolling && sizes.columns &&
                 columns % tile.columns() == 0 && Strip::hasShortEpilogue(op);
  return codegen::CpuInt8GemmAttr::get(op.getContext(), tile.toAttribute(op.getContext()), tiles,
                                       tiles > 1 && terms * columns > target.cacheBytes / 8,
                                       unrolls, isWinograd);
}
