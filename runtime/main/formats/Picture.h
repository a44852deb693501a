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

/// The pixels of a picture at some size, upright.
class Bitmap {
public:
  Colour at(size_t x, size_t y) const;

private:
  friend class Picture;

  /// In the file's orientation, and on its scale.
  Array<float> samples;
  ptrdiff_t topLeft = 0, across = 0, down = 0;
  int channels = 0;
  /// A sample's value for each of a colour's 255 steps.
  double step = 1;
};

class Picture {
public:
  /// Takes PNG or JPEG.
  bool read(std::string_view bytes, Error &error);

  size_t width() const { return isTransposed() ? image.height : image.width; }
  size_t height() const { return isTransposed() ? image.width : image.height; }
  bool hasColour() const { return image.channels >= 3; }
  bool has16Bits() const { return image.has16Bits; }

  /// Stretches the picture to that size. The filter is bilinear and widens to cover what shrinks,
  /// as in Pillow and in tf.image.resize with antialias. Returns false if memory ran out.
  bool resize(size_t newWidth, size_t newHeight, Bitmap &bitmap) const;

private:
  /// From 5 on, EXIF's orientations are the first four transposed.
  bool isTransposed() const { return orientation > 4; }
  void orient(Bitmap &bitmap, size_t newWidth, size_t newHeight) const;

  DecodedImage image;
  int orientation = 1;
};

} // namespace tfaot::runtime
