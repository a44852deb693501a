// Dense, grouped and depthwise convolutions with their gradients, and morphological dilation.

#pragma once

#include "compiler/algorithms/Window.h"

namespace tfaot {

/// For `Checker::unify`.
constexpr llvm::StringLiteral kChannelCounts =
    "the numbers of channels in its input and its filter";

/// A convolution of fixed geometry, with the channels last. A filter is [taps..., input channels,
/// output channels], and a depthwise one is [taps..., input channels, multiplier]. A dense filter
/// with fewer input channels than the images have makes a grouped convolution.
struct Convolution {
  enum class Kind : uint8_t { Dense, Depthwise };

  Convolution(const Checker &checker, Kind kind, Indices input, Indices filter,
              const WindowOptions &options);

  Tensor forward(const Tensor &x, const Tensor &weights) const;
  /// Also known as a transposed convolution. `dy` has the shape `output`.
  Tensor inputGradient(const Tensor &weights, const Tensor &dy) const;
  Tensor filterGradient(const Tensor &x, const Tensor &dy) const;

  /// How many output channels a group has.
  Index width() const { return filter.back() / groups; }
  /// The extents that a dense contraction needs for `channels` in each group.
  Shape grouped(const Index &channels) const;
  /// The group, from indices that end with those of `grouped`.
  Index groupAt(Indices indices) const;

  Kind kind;
  Shape input, filter, output;
  Window window;
  int64_t groups = 1;
};

/// In each window, the maximum of a pixel plus its weight in `filter`, which is [taps...,
/// channels]. The result is at least `start`, and ignores NaN.
Tensor dilate(const Checker &checker, const Tensor &x, const Tensor &filter,
              const WindowOptions &options, const Expr &start);

} // namespace tfaot
