#include "runtime/main/formats/Images.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Png.h"
#include "runtime/support/Numbers.h"

#include <cmath>

namespace tfaot::runtime {
namespace {

constexpr const char *pictureShapes = "one picture has 1, 3 or 4 channels, as in NHWC or NCHW";

constexpr const char *outputRemedy =
    "state its range with --output-pixels=0..1, --output-pixels=-1..1 or --output-pixels=0..255";

/// If just one dimension is dynamic, the picture keeps its proportions.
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

/// Whether an integer type holds the file's own samples in just one likely way.
bool typeShowsRange(tfaot_type type, const Picture &picture) {
  if (type == TFAOT_UINT16)
    return picture.has16Bits();
  return !isFloating(type) && type != TFAOT_INT8 && type != TFAOT_INT16;
}

bool storePixels(const FedPicture &fed, const PixelFormat &format, OwnedTensor &tensor,
                 Error &error) {
  const auto &[picture, layout] = fed;
  const ElementInfo &element = elementInfo(tensor.type);
  PixelScale scale = format.scale.value_or(PixelScale());
  bool isWhole = !isFloating(tensor.type);
  if (isWhole && !scale.keepsWhole())
    return error.fail("%s cannot hold the fractions that this --pixels, --mean or --std gives",
                      element.name);
  double depth = !format.scale && element.bytes > 1 && picture.has16Bits() ? 257 : 1;
  size_t width = layout.width, height = layout.height, channels = layout.channels;
  Bitmap bitmap;
  if (!picture.resize(width, height, bitmap))
    return error.outOfMemory();
  for (size_t place = 0; place < width * height; ++place) {
    size_t x = place % width, y = place / width;
    Colour colour = bitmap.at(x, y);
    for (size_t channel = 0; channel < channels; ++channel) {
      double pixel = channels == 1 ? colour.luma() : colour.channels[format.colourOf(channel)];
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
  Painter(const tfaot_tensor &tensor, const PixelLayout &layout, const OutputPixels &pixels,
          const FedPicture &fed)
      : numbers(tensor), layout(layout), pixels(pixels), isWhole(!isFloating(tensor.type)),
        scale(isWhole ? PixelScale() : pixels.scale.value_or(PixelScale())),
        colours(!isWhole && enlargesBrightness(fed, layout) ? &fed.picture : nullptr),
        raster{static_cast<size_t>(layout.width), static_cast<size_t>(layout.height),
               colours ? 3 : static_cast<size_t>(layout.channels),
               tensor.type == TFAOT_UINT16 ? 2U : 1U} {
    if (tensor.type == TFAOT_BOOL)
      scale.deviation.values[0] = 255;
  }

  bool paint(Printer &file, Error &error) {
    if (colours && !colours->resize(raster.width, raster.height, tints))
      return error.outOfMemory();
    for (size_t y = 0; y < raster.height; ++y)
      for (size_t x = 0; x < raster.width; ++x)
        if (!paintPixel(x, y, error))
          return false;
    if (!isWhole && !pixels.isCertain && contradictsScale())
      return error.fail("the output's values do not look like pixels in the input's range; %s",
                        outputRemedy);
    return samples.isComplete(error) && writePng(file, raster, samples.getText(), error);
  }

private:
  /// Many would be clipped, or all would be black or the same grey.
  bool contradictsScale() const {
    return farOutside > numbers.size() / 10 || (largest > 0 && largest * scale.deviation[0] < 2.5);
  }

  bool paintPixel(size_t x, size_t y, Error &error) {
    double maxSample = raster.sampleBytes == 2 ? 65535 : 255;
    Colour tint = colours ? tints.at(x, y) : Colour();
    for (size_t colour = 0; colour < raster.channels; ++colour) {
      size_t channel = layout.channels == 1 ? 0 : pixels.colourOf(colour);
      size_t index = layout.indexOf(x, y, channel);
      double pixel = numbers[index] * scale.deviation[channel] + scale.mean[channel];
      if (std::isnan(pixel) || (isWhole && (pixel < 0 || pixel > maxSample)))
        return error.fail("a pixel cannot be %s", numbers.spell(index, false).data());
      largest = std::max(largest, __builtin_fabs(numbers[index]));
      farOutside += pixel < -maxSample / 4 || pixel > maxSample * 5 / 4 ? 1 : 0;
      pixel = std::clamp(pixel + (tint.channels[colour] - tint.luma()), 0.0, maxSample);
      putBig(samples, static_cast<uint32_t>(nearestWhole(pixel)), raster.sampleBytes);
    }
    return true;
  }

  Numbers numbers;
  const PixelLayout &layout;
  const OutputPixels &pixels;
  bool isWhole;
  PixelScale scale;
  const Picture *colours;
  Bitmap tints;
  Raster raster;
  Printer samples;
  size_t farOutside = 0;
  double largest = 0;
};

} // namespace

bool readImage(std::string_view bytes, const tfaot_tensor &input, const PixelFormat &format,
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
  if (!format.scale && !typeShowsRange(input.type, fed.picture))
    return error.fail(
        "the model does not show which range of pixels it takes; state it, here or when compiling, "
        "%s",
        isFloating(input.type)
            ? "with --pixels=0..1, --pixels=-1..1 or --pixels=0..255, or with --mean and --std"
            : "with --pixels=0..255, or with --mean=128 if black is -128");
  if (format.scale && !format.scale->suits(fed.layout.channels))
    return error.fail("--mean and --std take one number, or one for each of the %d channel(s)",
                      static_cast<int>(fed.layout.channels));
  if (!tensor.describe(input))
    return error.outOfMemory();
  fed.layout.close(tensor.shape);
  return tensor.allocate() ? storePixels(fed, format, tensor, error) : error.outOfMemory();
}

bool checkOutputPixels(const tfaot_tensor &output, const OutputPixels &pixels, Error &error) {
  return pixels.scale || !isFloating(output.type) ||
         error.fail("the model does not show what output '%s' gives for black and white; %s",
                    output.name, outputRemedy);
}

std::optional<PixelLayout> layOutOutput(const tfaot_tensor &output, const OutputPixels &pixels,
                                        Error &error) {
  std::optional<PixelLayout> layout = PixelLayout::of(shapeOf(output));
  if (!layout || Numbers(output).isComplex())
    error.fail("output '%s' is %s %s, but %s", output.name, elementInfo(output.type).name,
               formatShape(shapeOf(output)).data(), pictureShapes);
  else if (isFloating(output.type) && pixels.scale && !pixels.scale->suits(layout->channels))
    error.fail("--mean and --std are for other channels than output '%s' has; %s", output.name,
               outputRemedy);
  else
    return layout;
  return std::nullopt;
}

bool writeImage(Printer &file, const tfaot_tensor &output, const OutputPixels &pixels,
                const FedPicture &fed, Error &error) {
  std::optional<PixelLayout> layout = layOutOutput(output, pixels, error);
  return layout && Painter(output, *layout, pixels, fed).paint(file, error);
}

} // namespace tfaot::runtime
