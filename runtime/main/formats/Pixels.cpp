#include "runtime/main/formats/Pixels.h"

namespace tfaot::runtime {
namespace {

bool countsChannels(int64_t dim) { return dim == 1 || dim == 3 || dim == 4; }
bool mayBeOne(int64_t dim) { return dim == 1 || dim < 0; }

/// A grey square in one row, as MNIST's digits are. Shorter rows are more likely features.
std::optional<PixelLayout> layOutFlattened(int64_t pixels) {
  constexpr int64_t minSide = 8, maxSide = 1 << 14;
  for (int64_t side = minSide; side <= maxSide; ++side)
    if (side * side == pixels)
      return PixelLayout{side, side, 1, true};
  return std::nullopt;
}

} // namespace

const PixelRange *PixelFormat::findRange() const {
  for (const PixelRange &range : pixelRanges)
    if (scale && scale->isCloseTo(range.scale()))
      return &range;
  return nullptr;
}

std::optional<PixelLayout> PixelLayout::of(Shape shape) {
  bool hasBatch = shape.size() > 3;
  while (shape.size() > 3 && mayBeOne(shape[0]))
    shape = shape.subspan(1);
  if (shape.empty() || shape.size() > 3 || std::ranges::count(shape, 0) > 0)
    return std::nullopt;
  if (shape.size() == 1 || (shape.size() == 2 && mayBeOne(shape[0]) && shape[1] > 0))
    return layOutFlattened(shape.back());
  if (shape.size() == 2)
    return PixelLayout{shape[0], shape[1], 1, true};
  if (countsChannels(shape[2]) || (shape[2] < 0 && !countsChannels(shape[0])))
    return PixelLayout{shape[0], shape[1], shape[2], false};
  if (countsChannels(shape[0]) || (shape[0] < 0 && !hasBatch))
    return PixelLayout{shape[1], shape[2], std::max<int64_t>(shape[0], 1), true};
  return std::nullopt;
}

void PixelLayout::close(std::span<int64_t> shape) const {
  const int64_t fromLast[] = {isPlanar ? width : channels, isPlanar ? height : width,
                              isPlanar ? channels : height};
  // The dynamic axis before a flattened picture is a batch.
  bool isFlattened = shape.size() == 2 && shape[1] == width * height && height > 1;
  for (size_t place = 0; place < shape.size(); ++place)
    if (int64_t &dim = shape[shape.size() - 1 - place]; dim < 0)
      dim = place < 3 && !isFlattened ? fromLast[place] : 1;
}

} // namespace tfaot::runtime
