// Decides whether Winograd's algorithm pays for a convolution, and with which tiles.

#include "dialects/support/Elements.h"
#include "targets/cpu/ChooseSchedules.h"
#include "targets/cpu/WinogradTiling.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// Rows lie at fixed distances, so they take no registers; more would only grow the code.
constexpr int64_t kMaxTileRows = 16;
constexpr int64_t kMaxTileVectors = 4;
/// Where threads share strips, narrow ones are enough for more of them.
constexpr int64_t kSharedVectors = 2;
/// What a transform costs for each point of a vector, in multiply-adds. Stores bound them all.
constexpr double kInputCost = 5;
constexpr double kOutputCost = 5;
constexpr double kWeightCost = 3;
/// With this many tiles for each weight loaded, the weights may as well come from the last cache.
constexpr int64_t kTilesPerKeptWeight = 12;
/// Limits on one thread's workspace, for transformed weights and for transformed inputs.
constexpr int64_t kMaxKeptBytes = int64_t{2560} << 10;
constexpr int64_t kMaxInputBytes = int64_t{1280} << 10;
/// Beyond this many tiles, transforming the weights again costs little.
constexpr int64_t kMaxTilesPerBlock = 64;
/// Enough terms to hide the loading and storing of the accumulators.
constexpr int64_t kMinChannelsPerStep = 32;
constexpr int64_t kMaxChannelsPerStep = 128;
/// A deeper reduction would need too large a workspace.
constexpr int64_t kMaxWinogradDepth = 8192;

namespace {

class WinogradChooser {
public:
  WinogradChooser(const SlidingWindow &window, int64_t elementBytes, const CpuTarget &target)
      : window(window), target(target), elementBytes(elementBytes),
        images(product(window.images).constant().value_or(1)),
        planes(product(window.planes).constant().value_or(0)),
        channels(window.channels.constant().value_or(0)),
        columns(window.contraction.columns.constant().value_or(0)) {}

  std::optional<WinogradTiling> choose() const;

private:
  int64_t countTiles(const WinogradTile &algorithm) const;
  WinogradTiling tile(const WinogradTile &algorithm) const;
  double costOf(const WinogradTiling &tiling) const;

  const SlidingWindow &window;
  const CpuTarget &target;
  int64_t elementBytes, images, planes, channels, columns;
};

} // namespace

int64_t WinogradChooser::countTiles(const WinogradTile &algorithm) const {
  int64_t tiles = images;
  for (auto [axis, own] : llvm::zip_equal(window.axes, algorithm.axes))
    tiles *= tilesAlong(axis, own).constant().value_or(kDynamicWinogradSide / own.outputs());
  return tiles;
}

WinogradTiling WinogradChooser::tile(const WinogradTile &algorithm) const {
  int64_t tiles = countTiles(algorithm);

  int64_t tileBytes = algorithm.points() * planes * channels * elementBytes;
  bool keepsWeights = tileBytes * columns <= kMaxKeptBytes && tiles > kMaxTilesPerBlock;
  int64_t shared = std::max(kSharedVectors, prim::kPanelWidth * elementBytes / target.vectorBytes);
  int64_t vectors = keepsWeights || tiles < kTilesPerKeptWeight ? kMaxTileVectors : shared;
  Microkernel microkernel =
      Microkernel::choose(tiles, columns, elementBytes, kMaxTileRows, vectors, target);

  int64_t block = keepsWeights ? std::clamp(target.cacheBytes / 2 / tileBytes, kTilesPerKeptWeight,
                                            2 * kTilesPerKeptWeight)
                               : std::min(kMaxInputBytes / tileBytes, kMaxTilesPerBlock);
  // One step's weights take a quarter of the cache.
  int64_t step =
      target.cacheBytes / 4 / (algorithm.points() * microkernel.columns() * elementBytes);
  step = keepsWeights ? kMaxChannelsPerStep
                      : std::clamp(step, kMinChannelsPerStep, kMaxChannelsPerStep);
  step = llvm::divideCeilSigned(channels, llvm::divideCeilSigned(channels, step));
  auto roundUp = [](int64_t size, int64_t unit) {
    return llvm::divideCeilSigned(size, unit) * unit;
  };
  return {algorithm, microkernel, roundUp(std::max<int64_t>(block, 1), microkernel.rows),
          roundUp(step, microkernel.lanes), keepsWeights};
}

double WinogradChooser::costOf(const WinogradTiling &tiling) const {
  int64_t tiles = countTiles(tiling.algorithm);
  int64_t inputVectors = planes * llvm::divideCeilSigned(channels, tiling.microkernel.lanes);
  int64_t outputVectors = llvm::divideCeilSigned(columns, tiling.microkernel.lanes);
  int64_t passes = tiling.keepsWeights ? 1 : llvm::divideCeilSigned(tiles, tiling.tilesPerBlock);
  return static_cast<double>(tiling.algorithm.points()) *
         ((tiling.microkernel.cost(tiles, columns, target) *
           static_cast<double>(planes * channels)) +
          (kInputCost * static_cast<double>(tiles * inputVectors)) +
          (kOutputCost * static_cast<double>(tiles * outputVectors)) +
          (kWeightCost * static_cast<double>(passes * planes * channels * outputVectors)));
}

std::optional<WinogradTiling> WinogradChooser::choose() const {
  int64_t depth = planes * channels;
  if (!window.isDeep() || depth == 0 || depth > kMaxWinogradDepth || columns == 0 ||
      countTiles({}) == 0)
    return std::nullopt;
  const auto &[vertical, horizontal] = window.axes;
  int64_t pixels = countTiles({});
  double bestCost =
      Microkernel::choose(pixels, columns, elementBytes, kMaxTileRows, kMaxTileVectors, target)
          .cost(pixels, columns, target) *
      static_cast<double>(depth * vertical.taps * horizontal.taps) / target.minWinogradGain;

  std::optional<WinogradTiling> best;
  for (int64_t height : Winograd::kPointCounts) {
    for (int64_t width : Winograd::kPointCounts) {
      if (!Winograd::exists(height, vertical.taps) || !Winograd::exists(width, horizontal.taps))
        continue;
      WinogradTiling tiling = tile({{{{height, vertical.taps}, {width, horizontal.taps}}}});
      if (double cost = costOf(tiling); cost < bestCost)
        std::tie(bestCost, best) = std::pair(cost, tiling);
    }
  }
  return best;
}

codegen::CpuWinogradAttr tfaot::chooseWinograd(prim::ContractOp op, const CpuTarget &target) {
  std::optional<SlidingWindow> window = SlidingWindow::find(op);
  if (!window)
    return {};
  std::optional<WinogradTiling> tiling =
      WinogradChooser(*window, bytesPerElement(accumulatorType(op)), target).choose();
  return tiling ? tiling->toAttribute(op.getContext()) : codegen::CpuWinogradAttr();
}
