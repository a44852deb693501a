// Changes the sample rate of a sound.

#pragma once

#include "runtime/os/Array.h"

#include <span>

namespace tfaot::runtime {

/// Rounds up, so that no sound is lost.
uint64_t resampledLength(size_t samples, uint32_t fromRate, uint32_t toRate);

/// Interpolates with a windowed sinc. Frequencies up to 90% of half the lower rate are kept, and
/// those above half of it fall by 100 dB. Returns false if memory ran out.
[[nodiscard]] bool resample(Array<double> &samples, uint32_t fromRate, uint32_t toRate);

} // namespace tfaot::runtime
