// How a tensor holds a picture: where each pixel is, and what its numbers mean.

#pragma once

#include "runtime/abi/PixelOptions.h"
#include "runtime/support/Tensors.h"

namespace tfaot::runtime {

struct PixelFormat {
  /// The place of the model's channel among red, green, blue and alpha.
  size_t colourOf(size_t channel) const { return isBgr && channel < 3 ? 2 - channel : channel; }
  /// Returns null unless the scale is one that --pixels names.
  const PixelRange *findRange() const;

  /// Empty if it is not known.
  std::optional<PixelScale> scale;
  bool isBgr = false;
};

/// A dynamic dimension is negative.
struct PixelLayout {
  /// Returns nothing unless the shape is that of one picture.
  static std::optional<PixelLayout> of(Shape shape);

  size_t indexOf(size_t x, size_t y, size_t channel) const {
    return isPlanar ? (channel * height + y) * width + x : (y * width + x) * channels + channel;
  }
  /// Gives the dynamic dimensions of the shape that this came from their sizes.
  void close(std::span<int64_t> shape) const;

  int64_t height, width, channels;
  /// Whether the channel comes before the row.
  bool isPlanar;
};

} // namespace tfaot::runtime
