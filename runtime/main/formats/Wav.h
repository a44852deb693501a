// Sound in WAV files.
// The reader is our own: libsndfile needs a full C library, and Debian 12 has no dr_wav package.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"

namespace tfaot::runtime {

/// Stands for whatever rate the file has.
constexpr uint32_t ownSampleRate = UINT32_MAX;

/// Resamples to `rate`, and refuses if that is 0 for unknown. Floats get samples from -1 to 1. A
/// scalar gets the rate, or else the file's. A sound that is too short is followed by `silence`
/// samples of it.
bool readWav(std::string_view bytes, const tfaot_tensor &input, uint32_t rate, OwnedTensor &tensor,
             size_t &silence, Error &error);

} // namespace tfaot::runtime
