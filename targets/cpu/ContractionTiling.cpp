#include "targets/cpu/ContractionTiling.h"

#include "dialects/prim/Prim.h"

using namespace tfaot;

/// Each row and each panel takes one of x86-64's sixteen general registers.
constexpr int64_t kMostRows = 8;
constexpr int64_t kMostVectors = 8;
/// Independent sums that keep two multiply-add units of latency 4 busy.
constexpr int64_t kSumsInFlight = 8;
/// Taken for an open size: large, and divisible by every tile.
constexpr int64_t kOpenSize = 840 * prim::kPanelWidth;
/// Each of the two buffers on the stack. A worker thread has 1 MiB.
constexpr int64_t kScratchBytes = int64_t{64} << 10;
/// Where all the weights stay in the cache, short tasks share out better.
constexpr int64_t kShortTaskTiles = 4;

static int64_t ceilDiv(int64_t a, int64_t b) { return llvm::divideCeilSigned(a, b); }

/// The size of the fewest equal pieces of at most `most` that make up `size`.
static int64_t evenPiece(std::optional<int64_t> size, int64_t most) {
  most = std::max<int64_t>(most, 1);
  return size && *size > 0 ? ceilDiv(*size, ceilDiv(*size, most)) : most;
}

/// The issue slots that one step of the reduction takes over all tiles, ragged edges included.
static double costOf(int64_t rows, int64_t vectors, int64_t allRows, int64_t allVectors) {
  // Loads overlap with arithmetic, but not for free. Those of weights come from further away.
  constexpr double kBroadcastCost = 0.1;
  constexpr double kWeightCost = 0.3;
  int64_t slots = std::max({rows * vectors, rows + vectors, kSumsInFlight});
  double tile = static_cast<double>(slots) + (kBroadcastCost * static_cast<double>(rows)) +
                (kWeightCost * static_cast<double>(vectors));
  return tile * static_cast<double>(ceilDiv(allRows, rows)) *
         static_cast<double>(ceilDiv(allVectors, vectors));
}

static void chooseRegisterTile(ContractionTiling &tiling, const ContractionSizes &sizes,
                               const CpuTarget &target) {
  int64_t allRows = sizes.rows.value_or(kOpenSize);
  int64_t allVectors = ceilDiv(sizes.columns.value_or(kOpenSize), tiling.lanes);
  // Beside the sums: the weights, one broadcast, and a product if that is not fused.
  int64_t spare = target.hasFma ? 1 : 2;
  double best = std::numeric_limits<double>::infinity();
  for (int64_t rows = 1; rows <= kMostRows; ++rows) {
    for (int64_t vectors = 1; vectors <= kMostVectors; ++vectors) {
      int64_t weights = rows == 1 ? 0 : vectors;
      double cost = costOf(rows, vectors, allRows, allVectors);
      if ((rows * vectors) + weights + spare <= target.vectorRegisters && cost < best)
        std::tie(best, tiling.rows, tiling.vectors) = std::tuple(cost, rows, vectors);
    }
  }
}

ContractionTiling tfaot::chooseTiling(const ContractionSizes &sizes, const CpuTarget &target) {
  ContractionTiling tiling{};
  tiling.lanes = std::min(target.vectorBytes / sizes.elementBytes, prim::kPanelWidth);
  chooseRegisterTile(tiling, sizes, target);

  // The weights of this step and the next take half of the cache at most.
  int64_t rowBytes = tiling.columns() * sizes.elementBytes;
  int64_t terms = (sizes.isPacked ? target.cacheBytes / 4 : kScratchBytes) / rowBytes;
  tiling.depthPerStep = evenPiece(sizes.depth, terms);
  bool splitsDepth = sizes.depth != tiling.depthPerStep;
  tiling.tapsPerStep = splitsDepth ? 1 : evenPiece(sizes.taps, terms / tiling.depthPerStep);

  int64_t weightBytes = sizes.isPacked ? sizes.depth.value_or(0) * sizes.taps.value_or(0) *
                                             sizes.columns.value_or(0) * sizes.elementBytes
                                       : INT64_MAX;
  // Whichever factor is not kept is read again for each task, so it should stay in the cache.
  bool rowsAreLarger =
      sizes.rows.value_or(kOpenSize) > sizes.columns.value_or(kOpenSize) * sizes.taps.value_or(1);
  tiling.keepsRows = weightBytes <= target.cacheBytes / (rowsAreLarger ? 2 : 4);
  std::optional<int64_t> tiles;
  if (sizes.rows)
    tiles = ceilDiv(*sizes.rows, tiling.rows);
  tiling.tilesPerTask = evenPiece(
      tiles, tiling.keepsRows ? kShortTaskTiles : kScratchBytes / (rowBytes * tiling.rows));
  return tiling;
}
