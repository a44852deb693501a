// Winograd's algorithm subtracts, so each output's rounding error is relative to all the inputs of
// its tile. That is as good as its own window only if no window is much smaller than the rest.
// Other tiles are summed directly, such as those beside a fill value or an empty area.

#pragma once

#include "targets/kernel/Winograd.h"

namespace tfaot {

/// Cuts a tile's inputs into regions, so that every window holds at least one whole. The input
/// transform sums each region's magnitudes, over all channels.
class WinogradGuard {
public:
  /// Each takes one instruction: an absolute value on a GPU, and a square on a CPU. Squares of tiny
  /// numbers vanish, so by that measure a tile of zeros is not balanced.
  enum class Measure : uint8_t { Absolute, Square };

  WinogradGuard(const WinogradTile &algorithm, Measure measure)
      : algorithm(algorithm), measure(measure) {}

  int64_t regions() const { return regionsAlong(0) * regionsAlong(1); }
  /// Adds the input at this place of the tile to its region's magnitude.
  void add(llvm::MutableArrayRef<Expr> magnitudes, int64_t y, int64_t x, const Expr &input) const;
  /// Whether the tile may be transformed. Only the first `outputs` along each axis count.
  Expr isBalanced(Carried magnitudes, Indices outputs) const;

private:
  int64_t regionSide(size_t axis) const { return (algorithm.axes[axis].taps() + 1) / 2; }
  int64_t regionsAlong(size_t axis) const;

  WinogradTile algorithm;
  Measure measure;
};

} // namespace tfaot
