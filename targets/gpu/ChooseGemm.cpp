// The tiles that a GEMM may take, and the cost model that chooses among them and weighs split-K.
//
// Times are estimates, in slots: what one of a compute unit's schedulers takes to issue an
// instruction for a wave. The constants follow the vendors' published rates.

#include "dialects/expr/Nests.h"
#include "dialects/expr/Sums.h"
#include "dialects/support/Elements.h"
#include "targets/gpu/ChooseSchedules.h"
#include "targets/gpu/GemmLayout.h"
#include "targets/gpu/GenerateGpu.h"
#include "targets/gpu/WinogradSchedule.h"
#include "targets/kernel/Kernel.h"
#include "targets/kernel/SizeEstimates.h"

#include <cmath>

using namespace mlir;
using namespace tfaot;

/// Sides of 7 divide the images that networks most often have.
static constexpr Tile kTiles[] = {
    // Large results.
    {{16, 8}, {16, 8}, 1, 16},
    {{16, 8}, {8, 8}, 1, 16},
    {{16, 7}, {8, 8}, 1, 16},
    {{8, 8}, {16, 8}, 1, 16},
    // Results that fill the device only in slices.
    {{8, 8}, {8, 8}, 2, 32},
    {{8, 7}, {8, 8}, 2, 32},
    {{8, 8}, {4, 8}, 4, 32},
    {{8, 7}, {4, 8}, 4, 32},
    {{4, 7}, {4, 8}, 8, 64},
    // Few terms, or few registers.
    {{16, 4}, {16, 4}, 1, 16},
    {{16, 7}, {8, 4}, 1, 16},
    {{8, 4}, {8, 4}, 1, 16},
    {{8, 4}, {8, 4}, 2, 32},
    // Few columns.
    {{16, 4}, {4, 4}, 2, 32},
    {{32, 2}, {1, 4}, 2, 16},
    // Few rows.
    {{4, 4}, {8, 4}, 4, 64},
    {{2, 4}, {16, 4}, 4, 32},
    {{1, 4}, {8, 4}, 8, 64},
    // Little shared memory.
    {{16, 1}, {8, 4}, 1, 16},
    {{8, 2}, {8, 4}, 1, 16},
    winogradTile(7),
    winogradTile(8),
};

constexpr int64_t kSchedulersPerUnit = 4;
constexpr int64_t kRegistersPerUnit = 1 << 16;
constexpr int64_t kSharedBytesPerUnit = 1 << 16;
/// A wave's access to a vec4 holds the unit's shared memory for this long.
constexpr double kSharedSlots = 2;
/// What the shared cache delivers to a unit in a slot, for each lane of a wave, and what memory
/// does.
constexpr double kBytesPerLane = 0.75;
constexpr double kMemoryBytesPerLane = 0.3;
constexpr double kLatencySlots = 300;
constexpr double kLaunchSlots = 2500;
/// Instructions: to fetch and store one unit of an operand, to run a step's loop, for the epilogue
/// of an output, and to start a tile.
constexpr int64_t kStagingCost = 9;
constexpr int64_t kStepCost = 20;
constexpr int64_t kEpilogueCost = 8;
constexpr int64_t kStartCost = 100;
/// Those of both transforms, for an item in a step of Winograd's algorithm.
constexpr int64_t kTransformCost = 206;
/// Registers: for counters and addresses, and for the address and bounds of a unit.
constexpr int64_t kOtherRegisters = 16;
constexpr int64_t kStagingRegisters = 3;
/// Totals fit beside this many accumulators at no cost.
constexpr int64_t kMaxFreelyDoubledAccumulators = 16;
/// A tile that leaves compute units idle is taken only if all do.
constexpr double kIdlePenalty = 4;
/// Bounds the memory for split-K's partial sums.
constexpr int64_t kMaxSplits = 64;

namespace {

/// What the model knows of a contraction, with dynamic sizes guessed.
struct Product {
  explicit Product(prim::ContractOp op);

  int64_t batch, rows, columns, depth, elementBytes;
  bool isFloat;
  /// The length of the reduction, if that is static.
  std::optional<int64_t> knownDepth;
  /// For each operand, along the terms and along its own side.
  std::array<Run, 2> alongDepth, alongSide;
  /// What stands for the rows and the depth in Winograd's algorithm, if that applies.
  std::optional<std::pair<int64_t, int64_t>> transformed;
};

struct Estimate {
  GemmLayout layout;
  double time = INFINITY;
  /// In `kTiles`.
  const Tile *row = nullptr;
};

} // namespace

Product::Product(prim::ContractOp op)
    : elementBytes(bytesPerElement(accumulatorType(op))),
      isFloat(isa<FloatType>(accumulatorType(op))) {
  ContractionAxes axes(op);
  Index terms = gemmDepth(op);
  batch = estimateForGpu(product(axes.batchShape));
  rows = estimateForGpu(product(axes.rowShape));
  columns = estimateForGpu(axes.columns);
  (product(axes.rowShape).constant() ? batch : rows) *=
      static_cast<int64_t>(op.getSizeScale().value_or(1));
  depth = estimateForGpu(terms);
  knownDepth = terms.constant();
  for (size_t operand : {0, 1})
    alongDepth[operand] = runOfTerm(op, operand, op.getBody().getNumArguments() - 1);
  if (op.getQuads() && !(terms % kVec4).is(0))
    llvm::replace(alongDepth, Run::Wide, Run::Narrow);
  alongSide = {runOfTerm(op, 0, axes.rowAxes.back()),
               op.getPacked() ? Run::Wide : runOfTerm(op, 1, op.getExtents().size() - 1)};
  if (std::optional<SlidingWindow> window = winogradWindowOf(op))
    transformed = {estimateForGpu(product(winogradGrid(*window))) *
                       (rows / estimateForGpu(product(axes.rowShape))),
                   estimateForGpu(product(window->planes) * window->channels)};
}

/// Unless it is seen to be transposed, an operand is taken to be a row-major matrix.
static Staging stagingOf(const Product &product, size_t operand, const Side &side, int64_t depth) {
  Run deep = product.alongDepth[operand];
  Run across = side.lanes % kVec4 == 0 ? product.alongSide[operand] : Run::None;
  bool isAlongDepth = operand == 0 ? deep != Run::None || across == Run::None
                                   : deep != Run::None && across == Run::None;
  return {{side, depth, isAlongDepth}, (isAlongDepth ? deep : across) == Run::Wide ? kVec4 : 1};
}

static bool needsCompensation(const Tile &tile, const Product &product) {
  bool isFree = tile.rows.lanes * tile.columns.lanes <= kMaxFreelyDoubledAccumulators;
  return product.isFloat && product.knownDepth.value_or(INT64_MAX) / tile.slices >
                                (isFree ? kBlockTerms : kMaxPlainTerms);
}

/// Shortens the tile's steps to what the product needs and shared memory holds.
static std::optional<GemmLayout> fit(Tile tile, const Product &product, const GpuTarget &target) {
  int64_t capacity = target.sharedBytes / product.elementBytes;
  int64_t minDepth = tile.isWinograd ? tile.depth : tile.slices * kVec4;
  while (tile.depth > minDepth && product.knownDepth.value_or(tile.depth) <= tile.depth / 2)
    tile.depth /= 2;
  for (; tile.depth >= minDepth; tile.depth /= 2) {
    GemmLayout layout = tile.isWinograd
                            ? GemmLayout::winograd(tile)
                            : GemmLayout::direct(tile, stagingOf(product, 0, tile.rows, tile.depth),
                                                 stagingOf(product, 1, tile.columns, tile.depth),
                                                 product.knownDepth);
    layout.compensates = !tile.isWinograd && needsCompensation(tile, product);
    // Two passes of the exchange are worth the memory, and one is if that costs little more.
    int64_t whole = tile.exchangeSize(tile.rows.lanes);
    int64_t half = tile.exchangeSize(llvm::divideCeilSigned(tile.rows.lanes, 2));
    int64_t wanted = whole <= capacity * 2 / 3 ? whole : std::min(half, capacity);
    layout.sharedElements = std::max(layout.minSharedElements(), wanted);
    if (layout.sharedElements <= capacity)
      return layout;
  }
  return std::nullopt;
}

static double timeOf(const GemmLayout &layout, const Product &product, const GpuTarget &target) {
  using llvm::divideCeilSigned;
  const Tile &tile = layout.tile;
  int64_t items = tile.groupSize();
  auto [rows, depth] = tile.isWinograd ? product.transformed.value_or(std::pair(0, 0))
                                       : std::pair(product.rows, product.depth);
  int64_t accumulators = tile.rows.lanes * tile.columns.lanes;
  int64_t terms = tile.isWinograd ? tile.depth : tile.depth / tile.slices;
  int64_t loads = terms / kVec4 * (tile.rows.lanes + tile.columns.lanes);
  int64_t units = 0;
  int64_t registers = layout.compensates ? 2 * accumulators : accumulators;
  int64_t stepBytes = 0;
  for (const Staging &staging : {layout.left, layout.right}) {
    int64_t copies = tile.isWinograd ? tile.slices : 1;
    int64_t own = divideCeilSigned(staging.units() * copies, items);
    units += own;
    registers += staging.panel.side.lanes * (staging.panel.isAlongDepth ? kVec4 : 1) +
                 own * (staging.grain + (tile.isWinograd ? 0 : kStagingRegisters));
    stepBytes += staging.units() * staging.grain * copies * product.elementBytes;
  }
  registers = registers * divideCeilSigned(product.elementBytes, 4) + kOtherRegisters;

  int64_t steps = divideCeilSigned(depth, tile.depth);
  int64_t step = accumulators * terms + loads + kStepCost +
                 (tile.isWinograd ? kTransformCost : units * kStagingCost);
  int64_t outputs = divideCeilSigned(accumulators * (tile.isWinograd ? 4 : 1), tile.slices);
  int64_t ends = kStartCost + units * kStagingCost + accumulators * 2 + outputs * kEpilogueCost;

  int64_t groups = product.batch * divideCeilSigned(rows, tile.rows.length()) *
                   divideCeilSigned(product.columns, tile.columns.length());
  int64_t groupsPerUnit = divideCeilSigned(groups, target.computeUnits);
  int64_t waves = groupsPerUnit * divideCeilSigned(items, target.waveSize);
  int64_t resident = std::max<int64_t>(
      std::min(kSharedBytesPerUnit / (layout.sharedElements * product.elementBytes),
               kRegistersPerUnit / (items * registers)),
      1);

  // The four overlap, though not perfectly.
  auto real = [](int64_t count) { return static_cast<double>(count); };
  double issue = real(divideCeilSigned(waves, kSchedulersPerUnit)) * real(steps * step + ends);
  double shared = real(waves) * real(steps * (loads + units) + accumulators / 2) * kSharedSlots;
  double global =
      real(groupsPerUnit) * real(steps * stepBytes) / (kBytesPerLane * real(target.waveSize));
  double latency =
      real(divideCeilSigned(groupsPerUnit, resident)) * real(steps + 2) * kLatencySlots;
  double time = std::hypot(std::hypot(issue, shared), std::hypot(global, latency));
  // Any tile is better than none, even one that spills.
  double excess = std::max(real(registers) / real(target.registers), 1.0);
  return time * std::pow(excess, 32) * (groups < target.computeUnits ? kIdlePenalty : 1);
}

/// One for each tile that can be used, the fastest first.
static SmallVector<Estimate> estimatesFor(const Product &product, const GpuBudget &target,
                                          StringRef named = "") {
  SmallVector<Estimate> estimates;
  for (const Tile &tile : kTiles) {
    bool suits = target.allowsGroupOf(tile.groupSize()) && !(target.isMember && tile.isWinograd);
    std::optional<GemmLayout> layout = fit(tile, product, target);
    if (suits && layout && (!tile.isWinograd || product.transformed))
      estimates.push_back(
          {*layout, tile.name() == named ? 0 : timeOf(*layout, product, target), &tile});
  }
  std::ranges::stable_sort(estimates, {}, &Estimate::time);
  return estimates;
}

static Estimate bestFor(const Product &product, const GpuBudget &target, StringRef named = "") {
  SmallVector<Estimate> estimates = estimatesFor(product, target, named);
  return estimates.empty() ? Estimate() : estimates.front();
}

std::vector<std::string> tfaot::rankTiles(prim::ContractOp op, const GpuTarget &target) {
  std::vector<std::string> names;
  for (const Estimate &estimate : estimatesFor(Product(op), {target}))
    names.push_back(estimate.row->name());
  return names;
}

Attribute tfaot::chooseGemm(prim::ContractOp op, const GpuBudget &budget, StringRef tile) {
  Estimate best = bestFor(Product(op), budget, tile);
  if (std::isinf(best.time))
    llvm::report_fatal_error("no tile fits the shared memory of " + budget.name);
  return best.layout.toAttribute(op.getContext());
}

SplitKChoice tfaot::chooseGemmSplitK(prim::ContractOp op, const Index &axis,
                                     const GpuTarget &target) {
  // Each split should have a few steps.
  constexpr int64_t kMinLength = 32;
  Product whole(op);
  int64_t length = estimateForGpu(axis);
  if (!axis.constant() && product(indicesOf(op.getExtents())).constant())
    length = whole.depth = kLongDynamicReduction;
  // A product that is over within a few launches' time gains nothing by filling the device.
  double bestTime = bestFor(whole, {target}).time;
  if (bestTime < kIdlePenalty * kLaunchSlots)
    return {};
  int64_t best = 1;
  for (int64_t splits = 2; splits <= std::min(kMaxSplits, length / kMinLength); splits *= 2) {
    Product split = whole;
    split.batch *= splits;
    split.depth = llvm::divideCeilSigned(split.depth, splits);
    if (split.knownDepth)
      split.knownDepth = split.depth;
    if (split.transformed)
      split.transformed->second /= splits;
    if (!(axis % (splits * kVec4)).is(0)) {
      split.transformed.reset();
      llvm::replace(split.alongDepth, Run::Wide, Run::Narrow);
    }
    // The partial sums are written, and read again.
    auto bytes =
        static_cast<double>(2 * split.batch * split.rows * split.columns * split.elementBytes);
    auto lanes = static_cast<double>(target.computeUnits * target.waveSize);
    double time =
        bestFor(split, {target}).time + kLaunchSlots + (bytes / (kMemoryBytesPerLane * lanes));
    if (time < bestTime)
      std::tie(bestTime, best) = std::pair(time, splits);
  }
  return {best, whole.batch * whole.rows * whole.columns};
}

std::vector<std::string> tfaot::gpuTileNames() {
  std::vector<std::string> names;
  for (const Tile &tile : kTiles)
    names.push_back(tile.name());
  return names;
}
