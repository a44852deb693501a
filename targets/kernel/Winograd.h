// Winograd's minimal filtering: a few neighbouring outputs of a convolution from fewer products.
// Inputs and weights are taken as polynomials and evaluated at some points; the products of those
// values are summed over the channels, and interpolated.

#pragma once

#include "dialects/expr/Control.h"

#include <array>

namespace tfaot {

/// F(outputs, taps), along one axis.
class Winograd {
public:
  /// The counts of points that there is an algorithm for. More than 6 would lose too much accuracy.
  static constexpr std::array<int64_t, 3> kPointCounts{1, 4, 6};

  static bool exists(int64_t points, int64_t taps) {
    return llvm::is_contained(kPointCounts, points) && (taps == 1 ? points == 1 : points > taps);
  }

  Winograd() = default;
  Winograd(int64_t points, int64_t taps) : pointCount(points), tapCount(taps) {}

  /// Also how many inputs it takes.
  int64_t points() const { return pointCount; }
  int64_t taps() const { return tapCount; }
  int64_t outputs() const { return pointCount - tapCount + 1; }

  Exprs evaluateInputs(Carried inputs) const;
  Exprs evaluateWeights(Carried weights) const;
  Exprs interpolate(Carried products) const;
  /// What the products at a point must be multiplied by before they are interpolated. It is left
  /// to the caller, who knows which operand has fewer values.
  double scaleAt(int64_t point) const;

private:
  int64_t pointCount = 1, tapCount = 1;
};

/// The algorithms of two axes, nested. Values are in row-major order.
struct WinogradTile {
  using Source = llvm::function_ref<Expr(int64_t y, int64_t x)>;
  using Sink = llvm::function_ref<void(int64_t position, const Expr &)>;

  int64_t points() const { return axes[0].points() * axes[1].points(); }
  int64_t taps() const { return axes[0].taps() * axes[1].taps(); }
  int64_t outputs() const { return axes[0].outputs() * axes[1].outputs(); }
  double scaleAt(int64_t point) const;

  /// These ask for each value as late, and hand each result over as early, as they can.
  void evaluateInputs(Source input, Sink value) const;
  void evaluateWeights(Source weight, Sink value) const;
  void interpolate(Source product, Sink output) const;

  std::array<Winograd, 2> axes;
};

} // namespace tfaot
