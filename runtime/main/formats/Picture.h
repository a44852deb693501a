// A decoded picture, upright and at any size.

#pragma once

#include "runtime/main/formats/Stb.h"

namespace tfaot::runtime {

/// Red, green, blue and alpha, from 0 to 255.
struct Colour {
  /// By ITU-R BT.601, as in JPEG. Written so, it is exact for a grey.
  double luma() const {
    return channels[1] + 0.299 * (channels[0] - channels[1]) + 0.114 * (channels[2] - channels[1]);
  }

  double channels[4] = {};
};

class Picture {
public:
  /// Takes PNG or JPEG.
  bool read(std::string_view bytes, Error &error);

  size_t width() const { return across.size; }
  size_t height() const { return down.size; }
  bool hasColour() const { return image.channels >= 3; }
  bool has16Bits() const { return image.has16Bits; }

  /// A pixel of the picture stretched to that size. The filter is bilinear and widens to cover what
  /// shrinks, as in Pillow and in tf.image.resize with antialias.
  Colour sample(size_t x, size_t y, size_t newWidth, size_t newHeight) const;

private:
  struct Axis {
    size_t size = 0;
    ptrdiff_t step = 0;
  };

  void orient(int orientation);

  DecodedImage image;
  const uint16_t *topLeft = nullptr;
  Axis across, down;
};

} // namespace tfaot::runtime
