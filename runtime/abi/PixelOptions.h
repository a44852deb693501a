// How a user states what a picture's numbers mean. The compiler and the executable read it alike.

#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace tfaot {

/// One number for all channels, or one for each in the model's order.
struct ChannelValues {
  double operator[](size_t channel) const { return values[count == 1 ? 0 : channel]; }

  size_t count = 0;
  double values[4] = {};
};

/// The model's number is (pixel - mean) / deviation, for a pixel from 0 to 255.
struct PixelScale {
  bool suits(size_t channels) const {
    return (mean.count == 1 || mean.count == channels) &&
           (deviation.count == 1 || deviation.count == channels);
  }

  /// Whether integers can hold its numbers.
  bool keepsWhole() const {
    for (size_t channel = 0; channel < deviation.count; ++channel)
      if (deviation[channel] != 1)
        return false;
    return true;
  }

  bool isCloseTo(const PixelScale &other) const {
    auto areClose = [](const ChannelValues &a, const ChannelValues &b) {
      return a.count == 1 && b.count == 1 && __builtin_fabs(a[0] - b[0]) < 1e-3;
    };
    return areClose(mean, other.mean) && areClose(deviation, other.deviation);
  }

  /// Whether its numbers for black and white mean those to `other`, give or take the steps by which
  /// calibration moves the ends of a range.
  bool givesPixelsOf(const PixelScale &other) const {
    constexpr double maxSteps = 2.01;
    for (size_t channel = 0; channel < mean.count || channel < deviation.count; ++channel)
      for (double pixel : {0, 255}) {
        double number = (pixel - mean[channel]) / deviation[channel];
        if (__builtin_fabs(number * other.deviation[0] + other.mean[0] - pixel) > maxSteps)
          return false;
      }
    return true;
  }

  ChannelValues mean{1, {0}}, deviation{1, {1}};
};

/// The one by which a quantized input gets each pixel as a byte of its own. `zeroPoint` counts from
/// the lowest byte.
inline PixelScale pixelScaleOfBytes(double step, double zeroPoint) {
  return {{1, {zeroPoint}}, {1, {1 / step}}};
}

/// A value of --pixels.
struct PixelRange {
  PixelScale scale() const {
    double deviation = 255 / (white - black);
    return {{1, {(0 - black) * deviation}}, {1, {deviation}}};
  }

  char name[sizeof("0..255")];
  double black, white;
};

constexpr PixelRange pixelRanges[] = {{"0..1", 0, 1}, {"-1..1", -1, 1}, {"0..255", 0, 255}};

/// Returns null if there is none of that name.
inline const PixelRange *findPixelRange(std::string_view name) {
  for (const PixelRange &range : pixelRanges)
    if (name == range.name)
      return &range;
  return nullptr;
}

/// What --pixels, --mean, --std and --bgr say.
struct PixelOptions {
  bool hasMeanOrDeviation() const { return mean.count > 0 || deviation.count > 0; }
  bool isGiven() const { return range || hasMeanOrDeviation() || isBgr; }

  /// Returns why they are wrong usage, or null.
  const char *findConflict() const {
    return range && hasMeanOrDeviation()
               ? "--pixels does not go with --mean and --std, which state the range too"
               : nullptr;
  }

  /// Returns nothing unless they state one.
  std::optional<PixelScale> statedScale() const {
    if (!hasMeanOrDeviation())
      return range ? std::optional(range->scale()) : std::nullopt;
    PixelScale scale;
    scale.mean = mean.count > 0 ? mean : scale.mean;
    scale.deviation = deviation.count > 0 ? deviation : scale.deviation;
    for (ChannelValues *list : {&scale.mean, &scale.deviation})
      for (double &value : list->values)
        value *= areFractions() ? 255 : 1;
    return scale;
  }

  const PixelRange *range = nullptr;
  ChannelValues mean, deviation;
  bool isBgr = false;

private:
  /// Whether they are like the 0.485 and 0.229 of ImageNet, which are for pixels from 0 to 1.
  bool areFractions() const {
    bool hasFraction = false;
    for (const ChannelValues *list : {&mean, &deviation})
      for (double value : list->values) {
        if (value > 1)
          return false;
        hasFraction |= value > 0 && value < 1;
      }
    return hasFraction;
  }
};

} // namespace tfaot
