// The magnitudes of a short-time Fourier transform, as precise as TensorFlow's.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// `count` stretches of `size` samples, `stride` apart, in float32 `[time, channels]`.
struct AudioFrames {
  Tensor samples;
  int64_t size, stride;
  Index count;
};

/// `[channels, frames, bins]`, with a Hann window and padding up to a power of two.
Tensor spectrogram(const AudioFrames &frames, bool isSquared);

} // namespace tfaot
