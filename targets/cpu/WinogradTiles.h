// Between a convolution's tensors and the values at Winograd's points, one tile at a time.

#pragma once

#include "targets/cpu/Strip.h"
#include "targets/cpu/WinogradTiling.h"

namespace tfaot {

/// Where something lies for each of the points.
struct PointValues {
  Pointer operator[](const Index &point) const { return first + point * stride; }

  Pointer first;
  int64_t stride;
};

class WinogradTiles {
public:
  struct Tile {
    Index batch, image;
    SlidingWindow::Pair origin;
  };

  /// Pixels in memory: the first, and the distances to the next row and the next column.
  struct Patch {
    Pointer at(const Index &y, const Index &x) const { return first + (y * down + x * across); }

    Pointer first;
    Index down, across;
  };

  WinogradTiles(prim::ContractOp op, const CpuKernel &kernel, const SlidingWindow &window,
                const WinogradTiling &tiling);

  Index count() const { return product(grid); }
  Tile at(const Index &batch, const Index &number) const;

  /// Where the tile's inputs would lie if there were no padding, if they are read from a tensor.
  std::optional<Patch> inputsOf(const Tile &tile, const Index &plane) const;
  /// Where `epilogue` writes, and reads residuals.
  llvm::SmallVector<Patch, 0> outputsOf(const Tile &tile, const Strip &strip) const;

  /// Does all planes and channels, a vector at a time. A tile that `WinogradGuard` rejects gets a
  /// NaN, for which `epilogue` sums it directly.
  using Destination = llvm::function_ref<PointValues(const Index &plane, const Index &channel)>;
  void evaluateInputs(const Tile &tile, Destination to) const;
  /// Does one vector of the strip.
  void evaluateWeights(const Index &batch, const Index &plane, const Index &channel,
                       const Strip &strip, const Index &vector, const PointValues &to) const;
  /// What is to be fetched at one point, so that after all points the packed weights of these
  /// channels are in the cache.
  Streams shareOfWeights(const Index &batch, const Index &plane, const Index &channel,
                         int64_t channels, const Strip &strip, const Index &point) const;
  /// Computes the tile's elements from its accumulators, and stores them.
  void emitEpilogue(const Tile &tile, const Strip &strip, const PointValues &sums) const;

private:
  SlidingWindow::Pair pixelOf(const Tile &tile, const Index &y, const Index &x) const;
  Shape indicesOfInput(const Tile &tile, const Index &plane, const Index &y, const Index &x,
                       const Index &channel) const;
  Access inputAt(const Tile &tile, const Index &plane, int64_t y, int64_t x,
                 const Index &channel) const;
  Patch findInputs(const Tile &tile, const Index &plane) const;
  Patch gatherInputs(const Tile &tile, const Index &plane) const;
  Shape outputsIn(const Tile &tile) const;
  Pointer outputAt(const Index &output, const Index &vector) const;
  Expr interpolate(const PointValues &sums) const;
  void sumDirectly(const Tile &tile, const Strip &strip) const;

  prim::ContractOp op;
  const CpuKernel &kernel;
  const SlidingWindow &window;
  const WinogradTile &algorithm;
  const Microkernel &microkernel;
  /// Then the weights are evaluated less often than the inputs, so they take the scaling.
  bool hasManyTiles;
  /// The images, and the tiles down and across each.
  Shape grid;
  int64_t paddedChannels;
  Pointer gathered, outputs;
};

} // namespace tfaot
