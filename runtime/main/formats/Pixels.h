// How a tensor holds a picture: where each pixel is, and what its numbers mean.

#pragma once

#include "runtime/support/Tensors.h"

namespace tfaot::runtime {

/// One number for all channels, or one for each in the model's order.
struct ChannelValues {
  size_t count = 0;
  double values[4] = {};
};

/// What --mean, --std and --bgr say.
struct PixelOptions {
  bool hasScale() const { return mean.count > 0 || deviation.count > 0; }
  bool suits(size_t channels) const;
  /// The place of the model's channel among red, green, blue and alpha.
  size_t colourOf(size_t channel) const { return isBgr && channel < 3 ? 2 - channel : channel; }

  ChannelValues mean, deviation;
  bool isBgr = false;
};

/// The model's number is (pixel - mean) / deviation, for a pixel from 0 to 255.
struct PixelScale {
  /// Without --mean and --std, floats go from 0 to 1.
  PixelScale(const PixelOptions &options, tfaot_type type);

  double mean[4], deviation[4];
};

/// A size is negative where it is open.
struct PixelLayout {
  /// Returns nothing unless the shape is that of one picture.
  static std::optional<PixelLayout> of(Shape shape);

  size_t indexOf(size_t x, size_t y, size_t channel) const {
    return isPlanar ? (channel * height + y) * width + x : (y * width + x) * channels + channel;
  }
  /// Gives the open dimensions of the shape that this came from their sizes.
  void close(std::span<int64_t> shape) const;

  int64_t height, width, channels;
  /// Whether the channel comes before the row.
  bool isPlanar;
};

} // namespace tfaot::runtime
