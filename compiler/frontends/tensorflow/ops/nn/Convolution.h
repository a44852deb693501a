// What a convolution and its two gradients share.

#pragma once

#include "compiler/frontends/tensorflow/ops/common/Window.h"

namespace tfaot {

/// The shapes of a convolution, with the channels last. A filter is [taps..., input channels,
/// output channels], and a depthwise one is [taps..., input channels, multiplier].
struct Convolution {
  enum class Kind : uint8_t { Dense, Depthwise };

  Convolution(const Node &node, const ImageFormat &format, Kind kind, Indices input,
              Indices filter);

  /// How many output channels a group has.
  Index width() const { return filter.back() / groups; }
  /// The extents that a dense contraction needs for `channels` in each group.
  Shape grouped(const Index &channels) const;
  /// The group, from indices that end with those of `grouped`.
  Index groupAt(Indices indices) const;

  Shape input, filter, output;
  Window window;
  int64_t groups = 1;
};

} // namespace tfaot
