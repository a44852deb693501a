#include "runtime/main/formats/Picture.h"

#include "runtime/main/formats/ImageCheck.h"

#include <cmath>

namespace tfaot::runtime {
namespace {

/// The old pixels along one axis that make a new one.
struct Tent {
  Tent(size_t place, size_t size, size_t newSize) {
    double scale = static_cast<double>(size) / static_cast<double>(newSize);
    double radius = std::max(scale, 1.0);
    slope = 1 / radius;
    centre = (static_cast<double>(place) + 0.5) * scale - 0.5;
    first = static_cast<int>(std::max(centre - radius + 1, 0.0));
    end = static_cast<int>(std::min(centre + radius + 1, static_cast<double>(size)));
  }

  double weightAt(int place) const { return 1 - __builtin_fabs(place - centre) * slope; }

  double centre, slope;
  int first, end;
};

} // namespace

bool Picture::read(std::string_view bytes, Error &error) {
  int orientation = 1;
  if (!checkImage(bytes, orientation, error) || !decodeImage(bytes, image, error))
    return false;
  orient(orientation);
  return true;
}

void Picture::orient(int orientation) {
  topLeft = image.samples.get();
  across = {static_cast<size_t>(image.width), image.channels};
  down = {static_cast<size_t>(image.height), ptrdiff_t{image.width} * image.channels};
  auto flip = [&](Axis &axis) {
    topLeft += static_cast<ptrdiff_t>(axis.size - 1) * axis.step;
    axis.step = -axis.step;
  };
  // From 5 on, they are the first four transposed.
  if (orientation > 4)
    std::swap(across, down);
  if (orientation % 4 == 2 || orientation % 4 == 3)
    flip(across);
  if (orientation % 4 == 3 || orientation % 4 == 0)
    flip(down);
}

Colour Picture::sample(size_t x, size_t y, size_t newWidth, size_t newHeight) const {
  Tent columns(x, width(), newWidth);
  Tent rows(y, height(), newHeight);
  double sums[4] = {};
  double total = 0;
  for (int row = rows.first; row < rows.end; ++row)
    for (int column = columns.first; column < columns.end; ++column) {
      double weight = rows.weightAt(row) * columns.weightAt(column);
      const uint16_t *pixel = topLeft + row * down.step + column * across.step;
      for (int channel = 0; channel < image.channels; ++channel)
        sums[channel] += weight * pixel[channel];
      total += weight;
    }
  total *= 257;
  Colour colour;
  for (int channel = 0; channel < 3; ++channel)
    colour.channels[channel] = sums[hasColour() ? channel : 0] / total;
  colour.channels[3] = image.channels % 2 == 0 ? sums[image.channels - 1] / total : 255;
  return colour;
}

} // namespace tfaot::runtime
