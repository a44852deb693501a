// A `codegen.gpu_gemm` or `codegen.gpu_winograd`, with all that follows from it.

#pragma once

#include "dialects/codegen/Codegen.h"
#include "targets/gpu/Tile.h"

namespace tfaot {

/// F(2 x 2, 3 x 3). The 36 points of the next larger one would not fit in a group's registers.
constexpr int64_t kWinogradPoints = 16;
/// The channels in a step: with 32 patches or columns, one for each item to transform.
constexpr int64_t kWinogradDepth = 8;

constexpr int64_t kMaxWinogradRowsPerItem = 8;

constexpr Tile winogradTile(int64_t rowsPerItem) {
  return {{4, rowsPerItem}, {4, 8}, kWinogradPoints, kWinogradDepth, true};
}

/// The length of the reduction. With `quads`, four bytes make one term.
Index gemmDepth(prim::ContractOp op);

/// How an operand is copied to its panel.
struct Staging {
  Panel panel;
  /// The neighbouring elements that an item fetches at once: a vec4, or one.
  int64_t grain;

  int64_t units() const { return panel.side.length() * panel.depth / grain; }
};

struct GemmLayout {
  static GemmLayout of(prim::ContractOp op, codegen::GpuGemmAttr config);
  static GemmLayout of(codegen::GpuWinogradAttr config);
  /// These leave `sharedElements` to the caller. `terms` is the length of a static reduction.
  static GemmLayout direct(const Tile &tile, const Staging &left, const Staging &right,
                           std::optional<int64_t> terms);
  static GemmLayout winograd(const Tile &tile);
  mlir::Attribute toAttribute(mlir::MLIRContext *context) const;

  /// Enough for the panels, and to shuffle the accumulators one row at a time.
  int64_t minSharedElements() const;

  Tile tile;
  Staging left, right;
  /// Copies of the panels: two for double buffering, or one for each of Winograd's points.
  int64_t buffers;
  int64_t sharedElements = 0;
  /// Whether each accumulator has a total beside it: see `CompensatedSum`.
  bool compensates = false;
};

} // namespace tfaot
