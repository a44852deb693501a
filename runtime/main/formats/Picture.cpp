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
    for (int old = first; old < end; ++old)
      total += heightAt(old);
  }

  double heightAt(int place) const { return 1 - __builtin_fabs(place - centre) * slope; }

  double centre, slope, total = 0;
  int first, end;
};

/// Most of the work, in a loop that the compiler vectorizes.
template <typename Sample>
void blendRows(const DecodedImage &image, const Tent &rows, std::span<float> line) {
  std::ranges::fill(line, 0);
  for (int row = rows.first; row < rows.end; ++row) {
    const Sample *samples = static_cast<const Sample *>(image.samples.get()) + row * line.size();
    auto weight = static_cast<float>(rows.heightAt(row) / rows.total);
    for (size_t place = 0; place < line.size(); ++place)
      line[place] += weight * samples[place];
  }
}

void blendColumns(const float *line, const Tent &columns, int channels, float *pixel) {
  for (int channel = 0; channel < channels; ++channel) {
    double sum = 0;
    for (int column = columns.first; column < columns.end; ++column)
      sum += columns.heightAt(column) * line[column * channels + channel];
    pixel[channel] = static_cast<float>(sum / columns.total);
  }
}

} // namespace

Colour Bitmap::at(size_t x, size_t y) const {
  const float *pixel =
      &samples[topLeft + static_cast<ptrdiff_t>(y) * down + static_cast<ptrdiff_t>(x) * across];
  Colour colour;
  for (int channel = 0; channel < 3; ++channel)
    colour.channels[channel] = pixel[channels >= 3 ? channel : 0] / step;
  colour.channels[3] = channels % 2 == 0 ? pixel[channels - 1] / step : 255;
  return colour;
}

bool Picture::read(std::string_view bytes, Error &error) {
  orientation = 1;
  return checkImage(bytes, orientation, error) && decodeImage(bytes, image, error);
}

void Picture::orient(Bitmap &bitmap, size_t newWidth, size_t newHeight) const {
  bitmap.topLeft = 0;
  bitmap.across = image.channels;
  bitmap.down = static_cast<ptrdiff_t>(isTransposed() ? newHeight : newWidth) * image.channels;
  auto flip = [&](ptrdiff_t &step, size_t size) {
    bitmap.topLeft += static_cast<ptrdiff_t>(size - 1) * step;
    step = -step;
  };
  if (isTransposed())
    std::swap(bitmap.across, bitmap.down);
  if (orientation % 4 == 2 || orientation % 4 == 3)
    flip(bitmap.across, newWidth);
  if (orientation % 4 == 3 || orientation % 4 == 0)
    flip(bitmap.down, newHeight);
}

bool Picture::resize(size_t newWidth, size_t newHeight, Bitmap &bitmap) const {
  size_t columns = isTransposed() ? newHeight : newWidth;
  size_t rows = isTransposed() ? newWidth : newHeight;
  Array<float> line;
  Array<Tent> tents;
  if (!line.resize(static_cast<size_t>(image.width) * image.channels) || !tents.reserve(columns) ||
      rows * columns > SIZE_MAX / image.channels ||
      !bitmap.samples.resize(rows * columns * image.channels))
    return false;
  for (size_t column = 0; column < columns; ++column)
    (void)tents.push({column, static_cast<size_t>(image.width), columns});

  float *pixel = bitmap.samples.data();
  for (size_t row = 0; row < rows; ++row) {
    (has16Bits() ? blendRows<uint16_t> : blendRows<uint8_t>)(image, Tent(row, image.height, rows),
                                                             line);
    for (const Tent &tent : tents)
      blendColumns(line.data(), tent, image.channels, std::exchange(pixel, pixel + image.channels));
  }
  bitmap.channels = image.channels;
  bitmap.step = has16Bits() ? 257 : 1;
  orient(bitmap, newWidth, newHeight);
  return true;
}

} // namespace tfaot::runtime
