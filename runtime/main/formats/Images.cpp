#include "runtime/main/formats/Images.h"

#include "runtime/main/Numbers.h"
#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Png.h"

#include <cmath>

namespace tfaot::runtime {
namespace {

constexpr const char *pictureShapes = "one picture has 1, 3 or 4 channels, as in NHWC or NCHW";

double nearestWhole(double value) {
  // A double of this size has no fraction.
  constexpr double coarse = 0x1.8p52;
  return value + coarse - coarse;
}

/// If just one size is open, the picture keeps its proportions.
void sizeLike(const Picture &picture, PixelLayout &layout) {
  auto width = static_cast<int64_t>(picture.width());
  auto height = static_cast<int64_t>(picture.height());
  auto scaled = [](int64_t size, int64_t to, int64_t from) {
    return std::max<int64_t>((size * std::min<int64_t>(to, INT32_MAX) + from / 2) / from, 1);
  };
  if (layout.height < 0)
    layout.height = layout.width < 0 ? height : scaled(height, layout.width, width);
  if (layout.width < 0)
    layout.width = scaled(width, layout.height, height);
  if (layout.channels < 0)
    layout.channels = picture.hasColour() ? 3 : 1;
}

bool storePixels(const FedPicture &fed, const PixelOptions &options, OwnedTensor &tensor,
                 Error &error) {
  const auto &[picture, layout] = fed;
  const ElementInfo &element = elementInfo(tensor.type);
  PixelScale scale(options, tensor.type);
  bool isWhole = !isFloating(tensor.type);
  if (isWhole && std::ranges::count(scale.deviation, 1.0) < layout.channels)
    return error.fail("%s cannot hold the fractions that this --mean and --std give", element.name);
  double depth = isWhole && element.bytes > 1 && picture.has16Bits() ? 257 : 1;
  size_t width = layout.width, height = layout.height, channels = layout.channels;
  for (size_t place = 0; place < width * height; ++place) {
    size_t x = place % width, y = place / width;
    Colour colour = picture.sample(x, y, width, height);
    for (size_t channel = 0; channel < channels; ++channel) {
      double pixel = channels == 1 ? colour.luma() : colour.channels[options.colourOf(channel)];
      double value = (pixel * depth - scale.mean[channel]) / scale.deviation[channel];
      if (!storeNumber(isWhole ? nearestWhole(value) : value, tensor,
                       layout.indexOf(x, y, channel)))
        return error.fail("%s cannot hold %s, which is the pixel at %zu,%zu; see --mean and --std",
                          element.name, spellReal(value, 6).data(), x, y);
    }
  }
  return true;
}

bool enlargesBrightness(const FedPicture &fed, const PixelLayout &output) {
  if (!fed.picture.hasColour() || fed.layout.channels != 1 || output.channels != 1)
    return false;
  int64_t factor = output.width / fed.layout.width;
  return factor > 1 && output.width == factor * fed.layout.width &&
         output.height == factor * fed.layout.height;
}

/// Turns a tensor's numbers into the samples of a PNG file.
class Painter {
public:
  Painter(const tfaot_tensor &tensor, const PixelLayout &layout, const PixelOptions &options,
          const FedPicture &fed)
      : numbers(tensor), layout(layout), options(options), isWhole(!isFloating(tensor.type)),
        scale(options.suits(layout.channels) && !isWhole ? options : PixelOptions(), tensor.type),
        colours(!isWhole && enlargesBrightness(fed, layout) ? &fed.picture : nullptr),
        raster{static_cast<size_t>(layout.width), static_cast<size_t>(layout.height),
               colours ? 3 : static_cast<size_t>(layout.channels),
               tensor.type == TFAOT_UINT16 ? 2U : 1U} {
    if (tensor.type == TFAOT_BOOL)
      std::ranges::fill(scale.deviation, 255);
  }

  bool paint(Printer &file, bool &isClipped, Error &error) {
    for (size_t y = 0; y < raster.height; ++y)
      for (size_t x = 0; x < raster.width; ++x)
        if (!paintPixel(x, y, error))
          return false;
    isClipped = farOutside > numbers.size() / 10;
    return samples.isComplete(error) && writePng(file, raster, samples.getText(), error);
  }

private:
  bool paintPixel(size_t x, size_t y, Error &error) {
    double most = raster.sampleBytes == 2 ? 65535 : 255;
    Colour tint = colours ? colours->sample(x, y, raster.width, raster.height) : Colour();
    for (size_t colour = 0; colour < raster.channels; ++colour) {
      size_t channel = layout.channels == 1 ? 0 : options.colourOf(colour);
      size_t index = layout.indexOf(x, y, channel);
      double pixel = numbers[index] * scale.deviation[channel] + scale.mean[channel];
      if (std::isnan(pixel) || (isWhole && (pixel < 0 || pixel > most)))
        return error.fail("a pixel cannot be %s", numbers.spell(index, false).data());
      farOutside += pixel < -most / 4 || pixel > most * 5 / 4 ? 1 : 0;
      pixel = std::clamp(pixel + (tint.channels[colour] - tint.luma()), 0.0, most);
      putBig(samples, static_cast<uint32_t>(nearestWhole(pixel)), raster.sampleBytes);
    }
    return true;
  }

  Numbers numbers;
  const PixelLayout &layout;
  const PixelOptions &options;
  bool isWhole;
  PixelScale scale;
  const Picture *colours;
  Raster raster;
  Printer samples;
  size_t farOutside = 0;
};

} // namespace

bool readImage(std::string_view bytes, const tfaot_tensor &input, const PixelOptions &options,
               OwnedTensor &tensor, FedPicture &fed, Error &error) {
  if (!fed.picture.read(bytes, error))
    return false;
  const ElementInfo &element = elementInfo(input.type);
  std::optional<PixelLayout> layout = PixelLayout::of(shapeOf(input));
  if (!layout || element.kind == ElementKind::Complex || element.kind == ElementKind::Bool)
    return error.fail("the model takes %s %s, but %s", element.name,
                      formatShape(shapeOf(input)).data(), pictureShapes);
  fed.layout = *layout;
  sizeLike(fed.picture, fed.layout);
  if (!options.suits(fed.layout.channels))
    return error.fail("--mean and --std take one number, or one for each of the %d channel(s)",
                      static_cast<int>(fed.layout.channels));
  if (!tensor.describe(input))
    return error.outOfMemory();
  fed.layout.close(tensor.shape);
  return tensor.allocate() ? storePixels(fed, options, tensor, error) : error.outOfMemory();
}

bool writeImage(Printer &file, const tfaot_tensor &tensor, const PixelOptions &options,
                const FedPicture &fed, bool &isClipped, Error &error) {
  std::optional<PixelLayout> layout = PixelLayout::of(shapeOf(tensor));
  if (!layout || Numbers(tensor).isComplex())
    return error.fail("output '%s' is %s %s, but %s", tensor.name, elementInfo(tensor.type).name,
                      formatShape(shapeOf(tensor)).data(), pictureShapes);
  return Painter(tensor, *layout, options, fed).paint(file, isClipped, error);
}

} // namespace tfaot::runtime
