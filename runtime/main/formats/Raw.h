// A tensor's own bytes, with no header.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"

namespace tfaot::runtime {

/// They are little-endian and row-major, and their count sets a dynamic dimension.
bool readRaw(std::string_view bytes, const tfaot_tensor &input, OwnedTensor &tensor, Error &error);

} // namespace tfaot::runtime
