// Sound in WAV files.

#pragma once

#include "runtime/main/OwnedTensor.h"

namespace tfaot::runtime {

/// Floats get samples from -1 to 1, and a scalar gets the sample rate. A sound that is too short is
/// followed by `silence` samples of it.
bool readWav(std::string_view bytes, const tfaot_tensor &input, OwnedTensor &tensor,
             size_t &silence, Error &error);

} // namespace tfaot::runtime
