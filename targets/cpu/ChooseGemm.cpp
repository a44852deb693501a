#include "targets/cpu/ContractionTiling.h"

#include "dialects/prim/Prim.h"

using namespace tfaot;

/// Each row and each panel takes one of x86-64's sixteen general registers.
constexpr int64_t kMaxRows = 8;
constexpr int64_t kMaxVectors = 8;
/// Taken for a dynamic size: large, and divisible by every tile.
constexpr int64_t kOpenSize = 840 * prim::kPanelWidth;
/// A smaller factor of a dynamic size says nothing of how large that will be.
constexpr int64_t kMinRowsInImage = 16;
/// For a task's sums, and for a right operand that has to be packed, unless the cache is tiny.
constexpr int64_t kMaxScratchBytes = int64_t{64} << 10;
/// Where all the weights stay in the cache, short tasks share out better.
constexpr int64_t kShortTaskTiles = 4;
/// What finding a row among several axes costs, in issue slots.
constexpr double kRowCost = 10;

static int64_t divideUp(int64_t a, int64_t b) { return llvm::divideCeilSigned(a, b); }

/// The size of the fewest equal pieces of at most `maximum` that make up `size`.
static int64_t evenPiece(std::optional<int64_t> size, int64_t maximum) {
  maximum = std::max<int64_t>(maximum, 1);
  return size && *size > 0 ? divideUp(*size, divideUp(*size, maximum)) : maximum;
}

/// Where only the batch is dynamic, the tile should suit a single image.
static int64_t likelyRows(const Index &rows) {
  if (std::optional<int64_t> known = rows.constant())
    return std::max<int64_t>(*known, 1);
  bool isMultiple = rows.terms().size() == 1 && rows.constantTerm() == 0;
  int64_t each = isMultiple ? rows.terms().front().coefficient : 1;
  return each >= kMinRowsInImage ? each : kOpenSize;
}

/// The issue slots that a row takes, where tiles cover `rows` of them at a time.
static double costOfRow(const Microkernel &tile, int64_t rows, const ContractionSizes &sizes,
                        const CpuTarget &target) {
  int64_t terms = sizes.depth.value_or(kOpenSize) * sizes.taps.value_or(1);
  return tile.cost(rows, sizes.columns.value_or(kOpenSize), target) * static_cast<double>(terms) /
         static_cast<double>(rows);
}

ContractionTiling tfaot::chooseTiling(const ContractionSizes &sizes, const CpuTarget &target) {
  int64_t rows = likelyRows(sizes.rows);
  int64_t columns = sizes.columns.value_or(kOpenSize);
  auto tileFor = [&](int64_t count) {
    return Microkernel::choose(count, columns, sizes.elementBytes, kMaxRows, kMaxVectors, target);
  };
  ContractionTiling tiling{tileFor(rows)};

  int64_t weightBytes = sizes.isPacked ? sizes.depth.value_or(0) * sizes.taps.value_or(0) *
                                             sizes.columns.value_or(0) * sizes.elementBytes
                                       : INT64_MAX;
  // Whichever operand is not kept is read again for each task, so it should stay in the cache.
  bool rowsAreLarger = rows > columns * sizes.taps.value_or(1);
  tiling.keepsRows = weightBytes <= target.cacheBytes / (rowsAreLarger ? 2 : 4);
  tiling.streamsResult = sizes.columns > tiling.microkernel.columns() &&
                         rows * columns * sizes.elementBytes > target.cacheBytes / 2;

  if (sizes.line && tiling.keepsRows) {
    int64_t line = likelyRows(*sizes.line);
    auto strips = static_cast<double>(divideUp(columns, tiling.microkernel.columns()));
    tiling.followsLines = costOfRow(tileFor(line), line, sizes, target) <=
                          costOfRow(tiling.microkernel, rows, sizes, target) + (kRowCost * strips);
    if (tiling.followsLines)
      tiling.microkernel = tileFor(line);
  }
  int64_t tileRows = tiling.microkernel.rows;

  // The weights of this step and the next take half of the cache at most.
  int64_t rowBytes = tiling.microkernel.columns() * sizes.elementBytes;
  int64_t scratchBytes = std::min(kMaxScratchBytes, target.cacheBytes / 4);
  int64_t terms = std::min((sizes.isPacked ? target.cacheBytes / 4 : scratchBytes) / rowBytes,
                           kMaxTermsPerStep);
  tiling.depthPerStep = evenPiece(sizes.depth, terms);
  bool splitsDepth = sizes.depth != tiling.depthPerStep;
  tiling.tapsPerStep = splitsDepth ? 1 : evenPiece(sizes.taps, terms / tiling.depthPerStep);

  std::optional<int64_t> tiles =
      ceilDiv(tiling.followsLines ? *sizes.line : sizes.rows, tileRows).constant();
  // Each task packs its right operand anew.
  int64_t taskBytes = sizes.isPacked ? scratchBytes : 2 * scratchBytes;
  tiling.tilesPerTask =
      evenPiece(tiles, tiling.keepsRows ? kShortTaskTiles : taskBytes / (rowBytes * tileRows));
  return tiling;
}
